package pii

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// matchAuthorField matches "Author: NAME <email>" and similar trailers, GIT_AUTHOR_NAME, gh's
// "author:\tLOGIN", and {"author": {"name": ...}}.
func matchAuthorField(s *search.State, keyword match.Span) {
	text, field := s.Text, keyword.Of(s.Text)
	if strings.HasPrefix(text[keyword.End:], "_NAME") && strings.HasSuffix(text[:keyword.Start], "GIT_") {
		matchGitUserName(s, match.Span{Start: keyword.Start, End: keyword.End + len("_NAME")})
		return
	}
	start := lex.SkipAny(text, keyword.End, ":", "=", " ", "\t", `\t`, `"`, `\"`, "'")
	if start == keyword.End && !strings.HasSuffix(field, ":") {
		return
	}
	if lex.ByteAt(text, start) == '{' {
		matchAuthorObject(s, start, field)
		return
	}
	end := FindNameEnd(text, start)
	isGitHubCLIField := field == "author" && text[keyword.End:start] == ":\t"
	if startsEmailInBrackets(text, end) || isGitHubCLIField && isWholeLine(text, keyword.Start, end) {
		AddPerson(s, start, end, strings.TrimSuffix(field, "ed-by:"))
	}
}

func isWholeLine(text string, start, end int) bool {
	return lex.StartsLine(text, start) && lex.EndsLine(text, end)
}

// startsEmailInBrackets reports whether " <address>" starts at offset i. The address may be masked.
func startsEmailInBrackets(text string, i int) bool {
	if !strings.HasPrefix(text[i:], " <") {
		return false
	}
	address, _, isClosed := strings.Cut(lex.After(text, i, 100), ">")
	return isClosed && (strings.Contains(address, "@") || finding.ContainsMask(address))
}

// matchAuthorObject matches a full name in the "name" member of the JSON object at objectStart.
func matchAuthorObject(s *search.State, objectStart int, field string) {
	object, _, _ := strings.Cut(lex.After(s.Text, objectStart, 300), "}")
	for _, key := range [...]string{`"name":`, `"name\":`} {
		if i := strings.Index(object, key); i >= 0 {
			start := lex.SkipAny(s.Text, objectStart+i+len(key), " ", `"`, `\"`)
			if end := FindNameEnd(s.Text, start); IsFullName(s.Text[start:end]) {
				AddPerson(s, start, end, field)
			}
			return
		}
	}
}

// matchGitUserName matches `git config user.name "NAME"` and user.name=NAME, but not the same words in code.
func matchGitUserName(s *search.State, keyword match.Span) {
	text, field := s.Text, keyword.Of(s.Text)
	start := lex.SkipAny(text, keyword.End, "=", " ", `"`, `\"`, "'")
	line := lex.LineBefore(text, keyword.Start, 40)
	isConfigListing := line == "" && text[keyword.End:start] == "="
	if strings.EqualFold(field, "user.name") && !isConfigListing && !lex.ContainsAny(line, "git config", "git -c") {
		return
	}
	end := lex.Dotted.RunEnd(text, start)
	if lex.Quote.HasAt(text, start-1) || isConfigListing || strings.HasSuffix(field, ":") {
		end = FindNameEnd(text, start)
	}
	switch {
	case start == keyword.End:
	case strings.Contains(line, "git -c") && classifyPerson(text[start:end]) != "":
		// This is often a program's name. A one-word NAME, unlike a USER, is not searched for elsewhere.
		s.Add(start, end, finding.KindName, finding.Personal, field)
	default:
		AddPerson(s, start, end, field)
	}
}

// matchLoginField matches "login": "NAME" in a GitHub API response, unless it is an organization's or an owner's.
func matchLoginField(s *search.State, keyword match.Span) {
	text := s.Text
	start := lex.SkipAny(text, keyword.End, ":", " ", `"`, `\"`)
	end := lex.URLSafe.RunEnd(text, start)
	isMember := lex.ByteAt(text, keyword.Start-1) == '"' && strings.Contains(text[keyword.End:start], ":")
	isString := text[start-1] == '"' && lex.IsOneOfAt(text, end, `"\`)
	if !isMember || !isString || strings.EqualFold(text[start:end], "login") {
		return
	}
	_, accountType, _ := strings.Cut(lex.After(text, end, 2048), `"type`)
	before := lex.Before(text, keyword.Start, 100)
	parentKey := lex.Before(before, max(strings.LastIndexByte(before, '{'), 0), 20)
	if !strings.Contains(lex.Truncate(accountType, 24), "Organization") && !IsOrganizationKey(parentKey) {
		AddPerson(s, start, end, "login")
	}
}

// IsOrganizationKey reports whether an object under this JSON key is as likely an organization as a person.
func IsOrganizationKey(key string) bool { return match.ContainsAnyFold(key, "owner", "org") }

// matchGitHubCLIAccount matches the login that `gh auth status` prints.
func matchGitHubCLIAccount(s *search.State, keyword match.Span) {
	if strings.HasSuffix(s.Text[:keyword.Start], "Logged in to ") {
		AddPerson(s, keyword.End, lex.URLSafe.RunEnd(s.Text, keyword.End), "account")
	}
}
