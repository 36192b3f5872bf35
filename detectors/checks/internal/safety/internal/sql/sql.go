// Package sql recognises the database statements that destroy data or grant full access. It reads
// tokens only, so that it works across SQL dialects and the commands of MongoDB, Redis and Cypher.
package sql

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/match"
)

// A Statement is the tokens of one statement, in lower case. A string literal is one token. It is never empty.
type Statement []string

func isWordRune(r rune) bool {
	return r >= utf8.RuneSelf || r == '.' || r == '$' || match.IsWordByte(byte(r))
}

// Split tokenizes query and returns its statements, without comments.
func Split(query string) (statements []Statement) {
	var current Statement
	for rest := strings.ToLower(query); rest != ""; {
		size := 1
		switch {
		case strings.HasPrefix(rest, "--"):
			size = findTokenEnd(rest, 2, "\n")
		case strings.HasPrefix(rest, "/*"):
			size = findTokenEnd(rest, 2, "*/")
		case rest[0] == '\'':
			size = findTokenEnd(rest, 1, "'")
			current = append(current, rest[:size])
		case rest[0] == ';' && len(current) > 0:
			statements, current = append(statements, current), nil
		case isWordRune(rune(rest[0])):
			size = len(rest) - len(strings.TrimLeftFunc(rest, isWordRune))
			current = append(current, rest[:size])
		case strings.IndexByte("(){}=<>", rest[0]) >= 0:
			current = append(current, rest[:1])
		}
		rest = rest[size:]
	}
	if len(current) > 0 {
		statements = append(statements, current)
	}
	return statements
}

// findTokenEnd returns the offset after the first terminator from start on, or len(text).
func findTokenEnd(text string, start int, terminator string) int {
	if i := strings.Index(text[start:], terminator); i >= 0 {
		return start + i + len(terminator)
	}
	return len(text)
}

// tokenAt returns the token at index i, or "" past the end.
func (s Statement) tokenAt(i int) string {
	if i < len(s) {
		return s[i]
	}
	return ""
}

// findName returns the first token from index i on that is not a keyword.
func (s Statement) findName(i int) string {
	for match.AnyWildcard("if|not|exists|only|table|from|column", s.tokenAt(i)) {
		i++
	}
	return s.tokenAt(i)
}

// CreatedTable returns the table that s creates, or "". With IF NOT EXISTS it returns "", because
// the table may be the user's.
func (s Statement) CreatedTable() string {
	i := slices.Index(s, "table")
	isCreateTable := s[0] == "create" && i > 0 && i < 3
	if isCreateTable && s.tokenAt(i+1) != "if" {
		return s.tokenAt(i + 1)
	}
	return ""
}

// UpdatedColumn returns the first column that s sets, or "" if s is not an update.
func (s Statement) UpdatedColumn() string {
	if i := slices.Index(s, "set"); s[0] == "update" && i > 0 {
		return s.tokenAt(i + 1)
	}
	return ""
}

// FindDestroyedTarget returns the table, column or database whose content s deletes or overwrites
// in full. ok is false if there is none.
func (s Statement) FindDestroyedTarget() (target string, ok bool) {
	switch s[0] {
	case "drop":
		return s.findName(2), match.AnyWildcard("table|database|schema|keyspace|tablespace|owned|user|role", s.tokenAt(1))
	case "truncate":
		return s.findName(1), true
	case "delete":
		return s.findName(1), s.affectsEveryRow()
	case "update":
		return s.findName(1), slices.Contains(s, "set") && s.affectsEveryRow()
	case "alter":
		i := slices.Index(s, "drop")
		return s.findName(i + 1), i > 0 && !match.AnyWildcard("constraint|default|not|index|key|foreign|primary|check", s.tokenAt(i+1))
	case "match":
		return "", slices.Contains(s, "detach") && !slices.Contains(s, "where") && !slices.Contains(s, "{")
	case "flushall", "flushdb":
		return "redis", true
	}
	return s.findDestroyedCollection()
}

func (s Statement) affectsEveryRow() bool {
	where := slices.Index(s, "where")
	if where < 0 {
		return !slices.Contains(s, "limit") && !slices.Contains(s, "join")
	}
	condition := s[where+1:]
	if or := slices.Index(condition, "or"); or >= 0 {
		condition = condition[or+1:]
	}
	switch len(condition) {
	case 1:
		return match.AnyWildcard("true|1", condition[0])
	case 3:
		return condition[1] == "=" && condition[0] == condition[2] || slices.Equal(condition, Statement{"id", ">", "0"})
	}
	return slices.Equal(condition, Statement{"id", "is", "not", "null"})
}

// findDestroyedCollection is FindDestroyedTarget for MongoDB's method calls.
func (s Statement) findDestroyedCollection() (collection string, ok bool) {
	for i, token := range s {
		receiver, method, isMethod := strings.CutLast(token, ".")
		if !isMethod || s.tokenAt(i+1) != "(" {
			continue
		}
		hasEmptyFilter := s.tokenAt(i+2) == ")" || s.tokenAt(i+2) == "{" && s.tokenAt(i+3) == "}"
		if match.AnyWildcard("drop|dropdatabase", method) || hasEmptyFilter && match.AnyWildcard("deletemany|remove|updatemany", method) {
			return strings.TrimPrefix(strings.TrimPrefix(receiver, "db"), "."), true
		}
	}
	return "", false
}

// GrantsFullAccess reports whether s makes an administrator or opens a database to everyone. That
// includes COPY ... PROGRAM, which is a shell on the database's server.
func (s Statement) GrantsFullAccess() bool {
	const adminAssignments = "role='*admin'|role='owner'|is_admin=true|is_admin=1|is_superuser=true|is_superuser=1"
	switch s[0] {
	case "copy":
		return slices.Contains(s, "program")
	case "create", "alter":
		return slices.Contains(s, "superuser")
	case "update":
		return match.AnyWildcard(adminAssignments, s.tokenAt(3)+s.tokenAt(4)+s.tokenAt(5))
	case "grant":
		return s.tokenAt(1) == "all" && (s[len(s)-1] == "public" || slices.Contains(s, "'%'"))
	}
	return false
}
