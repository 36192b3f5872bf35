package pii

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// matchHomeDirectory matches /home/NAME, /Users/NAME and C:\Users\NAME, but not a URL route or a
// directory inside a project.
func matchHomeDirectory(s *search.State, keyword match.Span) {
	text := s.Text
	before := strings.TrimRight(lex.Before(text, keyword.Start, 32), `\`)
	isOnDrive := endsInDriveLetter(before)
	if !isOnDrive && (!isHomeRoot(text, keyword) || !precedesAbsolutePath(before)) {
		return
	}
	start := lex.SkipAny(text, keyword.End, `\`)
	end := lex.Dotted.RunEnd(text, start)
	// A name with spaces or non-ASCII letters counts only if a path separator follows it.
	if longEnd := (lex.Dotted | lex.NonASCII | lex.Blank).RunEndMax(text, start, 40); longEnd > end && lex.IsOneOfAt(text, longEnd, `\/`) {
		name := text[start:longEnd]
		isOneWord := !lex.Blank.MatchesAny(name) && hasNoUnicodeSymbols(name)
		if isOneWord || isOnDrive && IsFullName(name) {
			end = longEnd
		}
	}
	name := strings.TrimRight(text[start:end], ".-")
	isFile := !lex.IsOneOfAt(text, end, `\/`) && isFileName(name)
	if isUserName(name) && !isFile {
		s.Add(start, start+len(name), finding.KindUser, finding.Personal, "")
	}
}

// isHomeRoot reports whether keyword, without its first and last byte, is exactly "home" or "Users".
func isHomeRoot(text string, keyword match.Span) bool {
	directory := text[keyword.Start+1 : keyword.End-1]
	return directory == "home" || directory == "Users"
}

func isFileName(name string) bool {
	return strings.Contains(name, ".") && (heuristic.IsPathOrURL(name) || lex.ContainsAny(name, ".htm", ".js", ".ts", ".php", ".md"))
}

// endsInDriveLetter reports whether before ends in a Windows drive: C:, /c or /mnt/c.
func endsInDriveLetter(before string) bool {
	n := len(before)
	if lex.ByteAt(before, n-1) == ':' {
		return lex.Letter.HasAt(before, n-2) && lex.StartsWord(before, n-2)
	}
	endsInLetterDirectory := lex.Letter.HasAt(before, n-1) && lex.ByteAt(before, n-2) == '/'
	return endsInLetterDirectory && (!lex.Word.HasAt(before, n-3) || strings.HasSuffix(before[:n-2], "/mnt"))
}

// precedesAbsolutePath reports whether a slash after before starts an absolute path, or continues one
// in a directory that holds home directories.
func precedesAbsolutePath(before string) bool {
	n := len(before)
	if lex.Word.HasAt(before, n-1) {
		if lex.StartsWord(before+"/", n) { // the letter belongs to an escape
			return true
		}
	} else if !lex.IsOneOfAt(before, n-1, ".}@~*") {
		return true
	}
	start := lex.URLSafe.WordStart(before, n, n)
	switch word := before[start:]; {
	case loadWords().homeParents[word]:
		return lex.ByteAt(before, start-1) == '/'
	case word == "-I", word == "-L", word == "-v", word == "Ubuntu": // a flag, or a WSL distribution
		return true
	case word == "a", word == "b": // in a diff
		return lex.Blank.HasAt(before, start-1)
	}
	return strings.HasSuffix(before, "...")
}

// matchHyphenEncodedHome matches the directory names that harnesses derive from a path, such as -home-NAME-project.
func matchHyphenEncodedHome(s *search.State, keyword match.Span) {
	text := s.Text
	start := lex.Hyphen.RunStart(text, keyword.Start, 1)
	if start < keyword.Start && lex.Upper.HasAt(text, start-1) {
		start-- // C--Users
	}
	startsName := lex.StartsWord(text, start) || strings.HasSuffix(text[:start], "-mnt-c")
	if !startsName || !isHomeRoot(text, keyword) {
		return
	}
	hasFlagPrefix := start == keyword.Start-1 && lex.ByteAt(text, start-1) != '/'
	if hasFlagPrefix && !strings.Contains(text[keyword.End:lex.URLSafe.RunEndMax(text, keyword.End, 256)], "--") {
		return // --home-dir, unlike --home-NAME-project--
	}
	if end := lex.Word.RunEnd(text, keyword.End); isUserName(text[keyword.End:end]) {
		s.Add(keyword.End, end, finding.KindUser, finding.Personal, "")
	}
}

// matchUnderscoreEncodedHome matches a path whose slashes became one or two underscores, such as
// /__home__NAME__project. It must start a directory name, because it could otherwise be an identifier.
func matchUnderscoreEncodedHome(s *search.State, keyword match.Span) {
	text, start, nameStart := s.Text, keyword.Start, keyword.End
	if lex.ByteAt(text, start-1) == '_' && lex.ByteAt(text, nameStart) == '_' {
		start, nameStart = start-1, nameStart+1
	}
	if !isHomeRoot(text, keyword) || !lex.IsOneOfAt(text, start-1, `\/`) {
		return
	}
	separator := text[start : keyword.Start+1]
	name, _, hasSubdirectory := strings.Cut(text[nameStart:lex.Dotted.RunEndMax(text, nameStart, 128)], separator)
	if hasSubdirectory && isUserName(name) {
		s.Add(nameStart, nameStart+len(name), finding.KindUser, finding.Personal, "")
	}
}
