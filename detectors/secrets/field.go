package secrets

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/pii"
	"github.com/tracegate/tracegate/detectors/secrets/internal/rules"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// IsSecretName reports whether a variable, key, flag or header with this name holds a credential.
// OPENAI_API_KEY and dbPassword do; sort_key and TOKEN_FILE do not.
func IsSecretName(name string) bool {
	role := keyname.Parse(name)
	return role.IsSecret() && !role.MaskOnly
}

// A Field is what the key of a JSON member, or the name of a variable, implies about its value. The zero
// Field implies nothing.
type Field struct {
	name             string
	role             keyname.Role
	isAccountID      bool
	isPerson         bool
	requiresFullName bool // a one-word value may be the name of a product
}

// ParseField returns the Field for key. parent is the key of the enclosing object, or empty.
func ParseField(parent, key string) Field {
	if len(key) > lex.MaxNameLen || !(lex.Dotted | lex.Blank).MatchesAll(key) {
		return Field{}
	}
	field := Field{
		name:        strings.TrimLeft(key, "-"),
		role:        keyname.Parse(key[strings.LastIndexByte(key, '.')+1:]),
		isAccountID: rules.IsAccountName(key) || parent == rules.OpenAIAuthClaim && strings.HasSuffix(key, "_id"),
	}
	if !field.role.IsSecret() {
		if plural := keyname.ParsePlural(key); plural.IsSecret() && !plural.Ambiguous {
			field.role = keyname.Role{Kind: plural.Kind, Ambiguous: true, MaskOnly: true}
		}
	}
	switch lowerKey := strings.ToLower(key); lowerKey {
	case "login":
		field.isPerson = !pii.IsOrganizationKey(parent)
	case "name", "username":
		field.isPerson, field.requiresFullName = isAuthorKey(parent) || key == "USERNAME", lowerKey == "name"
	case "user":
		field.isPerson = key == "USER"
	case "author_name", "authorname", "git_author_name", "git_committer_name", "user.name", "logname":
		field.isPerson = true
	}
	if !field.role.IsSecret() && !field.isAccountID && !field.isPerson {
		return Field{}
	}
	return field
}

// IsSignificantParent reports whether the result of ParseField can depend on this parent key.
func IsSignificantParent(parent string) bool {
	return isAuthorKey(parent) || parent == rules.OpenAIAuthClaim || pii.IsOrganizationKey(parent)
}

func isAuthorKey(key string) bool { return key == "author" || key == "committer" }

// IsZero reports whether the field implies nothing about its value.
func (f Field) IsZero() bool { return f.name == "" }

// IsPassword reports whether the field's value is a secret even if it is a number.
func (f Field) IsPassword() bool { return f.role.IsPassword() && !f.role.Ambiguous }

// FindInField returns the findings in value, the whole value of field, that depend on the field's name. It
// returns none for a value of several lines.
func (f *Finder) FindInField(field Field, value string) []Finding {
	span := match.Span{Start: lex.Blank.RunEnd(value, 0), End: (lex.Blank | lex.Newline).RunStart(value, len(value), len(value))}
	if field.IsZero() || span.Start >= span.End || lex.Newline.MatchesAny(span.Of(value)) {
		return nil
	}
	s := search.State{Text: value}
	switch trimmed := span.Of(value); {
	case field.isAccountID:
		if rules.IsAccountID(trimmed) {
			s.Add(span.Start, span.End, finding.KindAccountID, AccountID, field.name)
		}
	case field.isPerson:
		isName := f.Personal && pii.FindNameEnd(value, span.Start) == span.End
		if isName && (!field.requiresFullName || pii.IsFullName(trimmed)) {
			pii.AddPerson(&s, span.Start, span.End, field.name)
		}
	default:
		rules.MatchFieldValue(&s, span, field.role, field.name)
	}
	return s.Findings
}
