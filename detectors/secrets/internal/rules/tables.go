package rules

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// maxHeaderLen limits the part of a table header on each side of the keyword.
const maxHeaderLen = 256

// buildTableRules returns the rules for table columns whose header names a secret.
func buildTableRules() []search.Rule {
	return slices.Concat(search.NewRules(matchSQLInsert, "insert into "), search.NewRules(matchTable, readKeywords("table_keywords")...))
}

type tableColumn struct {
	name string
	role keyname.Role // zero unless the column holds secrets
}

// parseTableHeader returns the columns of header. It returns nil unless header is two or more names and
// one of them names a secret.
func parseTableHeader(header string, separator byte) []tableColumn {
	for _, c := range []byte(header) {
		if c != separator && !(lex.URLSafe | lex.Blank | lex.Quote | lex.Newline).Has(c) {
			return nil
		}
	}
	var columns []tableColumn
	hasSecret, nameCount := false, 0
	for name := range strings.SplitSeq(header, string(separator)) {
		column := tableColumn{name: strings.Trim(name, " \t\r\n\"'`")}
		if role := keyname.Parse(column.name); role.IsSecret() && !role.Ambiguous && strings.Count(column.name, " ") < 3 {
			column.role, hasSecret = role, true
		}
		if column.name != "" {
			nameCount++
		}
		columns = append(columns, column)
	}
	hasTrailingComma := separator == ',' && columns[len(columns)-1].name == "" // a list in code
	if !hasSecret || nameCount < 2 || hasTrailingComma {
		return nil
	}
	return columns
}

// matchTableRow matches the row that starts at offset i, and returns its end. If the row does not have
// one cell for each column, ok is false and no finding is added.
func matchTableRow(s *search.State, i int, columns []tableColumn, separator byte) (end int, ok bool) {
	findingCount := len(s.Findings)
	for n, column := range columns {
		end = findItemEnd(s.Text, i, separator)
		if hasNextCell := lex.ByteAt(s.Text, end) == separator; hasNextCell != (n < len(columns)-1) {
			s.Findings = s.Findings[:findingCount]
			return end, false
		}
		cell := s.Text[i:end]
		if value := strings.Trim(cell, " \t\"'`"); column.role.IsSecret() && column.role.IsLikelySecret(value) {
			start := i + strings.Index(cell, value)
			s.Add(start, start+len(value), column.role.Kind, finding.Sensitive, column.name)
		}
		i = end + 1
	}
	return end, true
}

// matchTable matches CSV, TSV, Markdown tables and the output of SQL clients.
func matchTable(s *search.State, keyword match.Span) {
	text, consumed := s.Text, &s.Consumed.Tables
	if keyword.Start < *consumed {
		return
	}
	before, after := lex.LineBefore(text, keyword.Start, maxHeaderLen), lex.LineAfter(text, keyword.Start, maxHeaderLen)
	*consumed = keyword.Start + len(after)
	header := text[keyword.Start-len(before) : *consumed]
	unindented := strings.TrimLeft(header, " \t")
	separatorIndex := strings.IndexAny(unindented, ",;|\t")
	if separatorIndex < 0 || len(before) == maxHeaderLen || len(after) == maxHeaderLen {
		return
	}
	separator := unindented[separatorIndex]
	columns := parseTableHeader(header, separator)
	for columns != nil && lex.Newline.HasAt(text, *consumed) {
		rowStart := lex.SkipAny(lex.Truncate(text, *consumed+len("\r\n")), *consumed, "\r", "\n")
		if divider := lex.LineAfter(text, rowStart, 2*maxHeaderLen); divider != "" && strings.Trim(divider, "-+|:= ") == "" {
			*consumed = rowStart + len(divider)
			continue
		}
		rowEnd, ok := matchTableRow(s, rowStart, columns, separator)
		if !ok {
			return
		}
		*consumed = rowEnd
	}
}

// matchSQLInsert matches INSERT INTO t (a, b) VALUES (1, 2), (3, 4).
func matchSQLInsert(s *search.State, keyword match.Span) {
	text := s.Text
	listStart := lex.SkipAny(text, (lex.Word|lex.Dot|lex.Quote).RunEndMax(text, keyword.End, lex.MaxNameLen), " ")
	header, _, isClosed := strings.Cut(lex.After(text, listStart, 2*maxHeaderLen), ")")
	if !isClosed || lex.ByteAt(header, 0) != '(' {
		return
	}
	i := (lex.Blank | lex.Newline).RunEnd(text, listStart+len(header)+1)
	columns := parseTableHeader(header[1:], ',')
	if columns == nil || !match.HasPrefixFold(text[i:], "values") {
		return
	}
	for i += len("values"); ; {
		i = lex.SkipAny(text, i, " ", "\t", "\r", "\n", ",")
		if lex.ByteAt(text, i) != '(' {
			return
		}
		rowEnd, ok := matchTableRow(s, i+1, columns, ',')
		if !ok || rowEnd == len(text) {
			return
		}
		i = rowEnd + 1
	}
}
