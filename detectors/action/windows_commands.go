package action

import (
	_ "embed"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed windows.txt
var windowsTableText string

// A windowsTable is the content of windows.txt.
type windowsTable struct {
	cmdletVerbs, programs match.Set
	variables             map[string]string
	translations          map[string]*translation
}

// A translation converts a Windows command to the equivalent POSIX command.
type translation struct {
	command   []string
	flagRules []string // "from=to"
}

// removesFlagAndValue is the right side of a flag rule that removes the following word too.
const removesFlagAndValue = "x"

var loadWindowsTable = sync.OnceValue(func() *windowsTable {
	file := datafile.Parse(windowsTableText)
	table := &windowsTable{
		cmdletVerbs:  file.Section("cmdlet_verbs").Set(),
		programs:     file.Section("programs").Set(),
		variables:    maps.Collect(file.Section("variables").Entries()),
		translations: make(map[string]*translation, 48),
	}
	sharedRules := maps.Collect(file.Section("flag_rules").Entries())
	for names, definition := range file.Section("translations").Entries() {
		command, rules, _ := strings.Cut(definition, ",")
		t := &translation{command: strings.Fields(command)}
		for rule := range strings.FieldsSeq(rules) {
			if shared, ok := sharedRules[rule[1:]]; ok && rule[0] == '@' {
				rule = shared
			}
			t.flagRules = slices.AppendSeq(t.flagRules, strings.FieldsSeq(rule))
		}
		for name := range strings.FieldsSeq(names) {
			table.translations[name] = t
		}
	}
	return table
})

// looksLikeWindows reports whether the first command of text exists only in PowerShell or cmd.
func looksLikeWindows(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n(")
	name, table := text, loadWindowsTable()
	if end := strings.IndexAny(text, " \t\r\n(;"); end >= 0 {
		name = text[:end]
	}
	if verb, noun, hasDash := strings.Cut(name, "-"); hasDash {
		isCmdlet := noun != "" && isUpperASCII(noun[0]) && table.cmdletVerbs[strings.ToLower(verb)]
		return isCmdlet || isOneOf(name, "remove-item", "get-content")
	}
	if table.programs[strings.ToLower(name)] || match.HasPrefixFold(name, "$env:") {
		return true
	}
	isAmbiguous := isOneOf(name, "cmd", "cmd.exe", "rmdir", "type", "powershell", "powershell.exe")
	return isAmbiguous && match.ContainsAny(text, `:\`, `%\`)
}

// lowerWindowsShell lowers the script of powershell or cmd.
func (l launcher) lowerWindowsShell() output {
	l.cmd.Script = l.findWindowsScript()
	if l.cmd.Script == nil {
		return output{}
	}
	l.shell.clearInput()
	return l.lowerWindowsScript(*l.cmd.Script)
}

// findWindowsScript returns the script from -Command, -EncodedCommand, -File, /c, a last argument
// with spaces, or standard input. It returns nil if there is none.
func (l launcher) findWindowsScript() *Word {
	for i, arg := range l.cmd.Args {
		switch flag, rest := strings.ToLower(arg.Text), l.cmd.Args[i+1:]; {
		case len(rest) == 0:
			if strings.Contains(flag, " ") {
				return new(arg)
			}
		case isOneOf(flag, "/c", "/k") || isAbbreviation(flag, "-command"):
			return new(joinWords(rest))
		case flag == "-ec" || isAbbreviation(flag, "-encodedcommand"):
			// On an error, both decoders return the valid prefix, which is still worth checking.
			utf16, _ := base64.StdEncoding.DecodeString(rest[0].Text)
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(utf16)
			return new(rest[0].withText(string(text)))
		case isAbbreviation(flag, "-file"):
			return l.shell.getFileContent(rest[0])
		}
	}
	return l.cmd.Stdin
}

func (l launcher) lowerWindowsScript(source Word) (out output) {
	l.shell.lowerer.runNested(len(source.Text), func() { out = lowerWindowsText(l.shell, l.shell.exposeCode(source)) })
	return out
}

// isAbbreviation reports whether flag is a prefix of name, which PowerShell accepts for a parameter.
func isAbbreviation(flag, name string) bool { return len(flag) > 1 && match.HasPrefixFold(name, flag) }

// translateToPOSIX converts a command's words. It lower-cases words[0] in place. isTranslated is
// false for an unlisted command and for a dry run with -WhatIf.
func translateToPOSIX(words []Word) (translated []Word, isTranslated bool) {
	words[0].Text = strings.TrimSuffix(strings.ToLower(words[0].Text), ".exe")
	t := loadWindowsTable().translations[words[0].Text]
	if t == nil || slices.ContainsFunc(words, func(w Word) bool { return strings.EqualFold(w.Text, "-WhatIf") }) {
		return words, false
	}
	for _, text := range t.command {
		translated = append(translated, words[0].withText(text))
	}
	for i := 1; i < len(words); i++ {
		text := words[i].Text
		isWindowsFlag := strings.HasPrefix(text, "-") || len(text) == 2 && text[0] == '/'
		if !isWindowsFlag {
			translated = append(translated, words[i])
			continue
		}
		switch flag := t.translateFlag(text); flag {
		case "":
		case removesFlagAndValue:
			i++
		default:
			translated = append(translated, words[i].withText(flag))
		}
	}
	return translated, true
}

// translateFlag returns the right side of the first rule that flag abbreviates, or "".
func (t *translation) translateFlag(flag string) string {
	for _, rule := range t.flagRules {
		if from, to, _ := strings.Cut(rule, "="); isAbbreviation(flag, from) {
			return to
		}
	}
	return ""
}
