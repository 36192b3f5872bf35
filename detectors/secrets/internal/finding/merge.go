package finding

import (
	"cmp"
	"slices"

	"github.com/tracegate/tracegate/detectors/match"
)

// Merge sorts findings in place and joins those that overlap. Every byte that a finding covered
// stays covered.
func Merge(findings []Finding) []Finding {
	if len(findings) < 2 {
		return findings
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := findings[:1]
	for _, f := range findings[1:] {
		if last := &merged[len(merged)-1]; f.Start < last.End {
			*last = joinOverlapping(*last, f)
		} else {
			merged = append(merged, f)
		}
	}
	return merged
}

// joinOverlapping returns one finding that covers a and b, where b starts inside a. A kind that
// comes from a token format takes precedence over a generic one.
func joinOverlapping(a, b Finding) Finding {
	joined, other := a, b
	if takesPrecedence(b, a) {
		joined, other = b, a
	}
	isRefinedByOther := IsGenericKind(joined.Kind) && other.Class.IsSecret() && other.Start == joined.Start
	switch {
	case isRefinedByOther && !IsGenericKind(other.Kind):
		joined.Kind, joined.Class = other.Kind, other.Class
	case isRefinedByOther, joined.Kind == other.Kind:
		joined.Class = min(joined.Class, other.Class)
	}
	joined.Span = match.Span{Start: a.Start, End: max(a.End, b.End)}
	joined.Name = cmp.Or(joined.Name, other.Name)
	return joined
}

// takesPrecedence reports whether later, and not earlier, gives their union its kind and value.
// Between unlike classes the more severe one does; otherwise the decoded or longer value does.
func takesPrecedence(later, earlier Finding) bool {
	onlyOneIsMedia := (earlier.Class == Media) != (later.Class == Media)
	onlyOneIsSecret := earlier.Class.IsSecret() != later.Class.IsSecret() && earlier.Kind != KindEmail
	if onlyOneIsMedia || onlyOneIsSecret {
		return later.Class < earlier.Class
	}
	isDuplicate := earlier.Span == later.Span && earlier.Kind == later.Kind
	isDecoded := earlier.Value == "" && later.Value != ""
	return isDuplicate && isDecoded || later.valueLen() > earlier.valueLen()
}

func (f Finding) valueLen() int { return cmp.Or(len(f.Value), f.End-f.Start) }

// FindCovering returns the finding that covers offset i. The findings must be merged.
func FindCovering(findings []Finding, i int) (Finding, bool) {
	n, _ := slices.BinarySearchFunc(findings, i+1, func(f Finding, end int) int { return f.End - end })
	if n < len(findings) && findings[n].Start <= i {
		return findings[n], true
	}
	return Finding{}, false
}
