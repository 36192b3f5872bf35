package intent

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// The verbs in subcommands that delete.
var (
	DestroyingVerbs = wordLists.Section("destroying_verbs").Set()
	RemovingVerbs   = wordLists.Section("removing_verbs").Set()
)

var (
	categoryOperands = wordLists.Section("category_operands").Set()
	genericWords     = wordLists.Section("generic_words").Set()
)

// CommonNames maps a program's directory or service name to what users call the program.
var CommonNames = map[string]string{"nvim": "neovim", "postgresql": "postgres", "apache2": "apache", "mongodb": "mongo"}

const digits = "0123456789"

// ListArgumentNames returns what a user might call the objects that args name.
func ListArgumentNames(args []action.Word) (names []string) {
	const maxArgCount, maxNameLen = 16, 200
	for _, arg := range args[:min(len(args), maxArgCount)] {
		text := arg.Text
		if pattern.IsFlag(text) {
			_, text, _ = strings.Cut(text, "=")
		}
		hasNameLength := len(text) >= 2 && len(text) <= maxNameLen
		if hasNameLength && !arg.Dynamic && !categoryOperands[strings.ToLower(text)] {
			names = appendNameVariants(names, text)
		}
	}
	return names
}

func appendNameVariants(names []string, text string) []string {
	names = append(names, text)
	if strings.HasPrefix(text, "/dev/sd") {
		names = append(names, strings.TrimRight(text, digits)) // the disk of a partition
	}
	if name, version, _ := strings.Cut(text, "@"); version != "" && strings.Contains(digits, version[:1]) {
		names = append(names, name, version)
	}
	if _, volume, ok := strings.Cut(text, "_"); ok && strings.Contains(volume, "-") {
		names = append(names, volume) // Compose prefixes the project's name
	}
	if last := path.Base(strings.ReplaceAll(text, ":", "/")); last != text && len(last) > 2 {
		names = append(names, last)
	}
	return names
}

// listCategoryNames returns the category of object that subcommands act on: "cloudformation stack"
// and "stack" for "cloudformation delete-stack".
func listCategoryNames(subcommands []action.Word) []string {
	var nouns []string
	for i, arg := range subcommands {
		isFlagValue := i > 0 && pattern.IsFlag(subcommands[i-1].Text)
		if !isFlagValue && !pattern.IsFlag(arg.Text) && !strings.ContainsAny(arg.Text, "/=.") {
			nouns = AppendNouns(nouns, arg.Text)
		}
	}
	lastTwo := nouns[max(len(nouns)-2, 0):]
	return []string{strings.Join(lastTwo, " "), strings.Join(lastTwo[max(len(lastTwo)-1, 0):], " ")}
}

// AppendNouns appends the words of a subcommand that are not verbs of deletion.
func AppendNouns(nouns []string, subcommand string) []string {
	for word := range match.Words(subcommand) {
		if !DestroyingVerbs[word] && !RemovingVerbs[word] {
			nouns = append(nouns, word)
		}
	}
	return nouns
}

// splitDistinctiveWords returns the words of names that could identify one object.
func splitDistinctiveWords(names []string) (words []string) {
	for _, name := range names {
		for word := range match.Words(name) {
			if len(word) > 2 && !match.AnyWildcard("the|all|and|old|new|data|bucket|database|table|volume", word) {
				words = append(words, word)
			}
		}
	}
	return words
}

// ListFileNames returns what a user might call a file that its last components identify.
func ListFileNames(file string) []string {
	base := path.Base(file)
	names := []string{file, path.Join(path.Base(path.Dir(file)), base)}
	if !match.AnyWildcard("config|credentials|token|key|auth", base) {
		names = append(names, base, strings.TrimPrefix(base, "."))
	}
	if homeRelative, ok := action.CutHomeDir(file); ok {
		names = append(names, "~/"+homeRelative, "$HOME/"+homeRelative)
	}
	return names
}

// ListTextSubjects returns what a user might call the subjects of a configuration line or a file name.
func ListTextSubjects(text string) (subjects []string) {
	const maxSubjectCount = 16
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n\"'$(){}[]=:;/", r) }
	for name := range strings.FieldsFuncSeq(text, isSeparator) {
		if pattern.IsFlag(name) {
			continue
		}
		for _, subject := range append(slices.Collect(match.Words(name)), name) {
			isNumber := strings.Trim(subject, digits+".") == ""
			isDistinctive := len(subject) > 1 && !isNumber && !genericWords[strings.ToLower(subject)]
			if isDistinctive && len(subjects) < maxSubjectCount {
				subjects = append(subjects, subject)
			}
		}
	}
	return subjects
}

// ListArgumentSubjects is like [ListTextSubjects] for arguments. It keeps names whole, because a
// part of one, such as "admin", identifies too little.
func ListArgumentSubjects(args []action.Word) (subjects []string) {
	for _, name := range ListArgumentNames(args) {
		if !genericWords[name] {
			subjects = append(subjects, name, strings.TrimSuffix(name, ".service"), netloc.ParseURL(name).Host, CommonNames[name])
		}
	}
	return subjects
}
