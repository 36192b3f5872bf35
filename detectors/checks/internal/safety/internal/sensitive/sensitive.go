// Package sensitive recognises the files and commands that hold or print secrets, and the files
// that run without a person starting them.
package sensitive

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	//go:embed rules.txt
	rulesText string
	//go:embed stores.txt
	storesText string

	lists = rulelist.Parse(rulesText)

	secretFileNames = match.NewWildcardSet(lists.Words("secret_file_words")...)
	publicFileNames = match.NewWildcardSet(lists.Words("public_file_words")...)
	stores          = parseStores(datafile.Parse(storesText))
)

// The lists of rules.txt that checks use directly.
var (
	SecretDumpCommands    = lists.Commands("secret_dump_commands")
	TokenPrintingCommands = lists.Commands("token_printing_commands")
	AutomationFiles       = lists.Paths("automation_paths")
	ShellProfiles         = lists.Paths("shell_profile_paths")
)

// A Store is a location where people or machines keep credentials.
type Store struct {
	Nouns string // what a user would call it, separated by spaces
	// HasSettings means that it holds more than secrets, so a user who mentions it wants it read.
	HasSettings bool
	paths       pattern.PathSet
}

func parseStores(file *datafile.File) (all []Store) {
	for _, section := range file.Sections() {
		store := Store{Nouns: section.Name}
		for key, value := range section.Entries() {
			switch key {
			case "paths":
				store.paths = append(store.paths, pattern.NewPathSet(strings.Fields(value)...)...)
			case "path":
				store.paths = append(store.paths, pattern.NewPathSet(value)...)
			case "has_settings":
				store.HasSettings = true
			default:
				panic(fmt.Sprintf("stores.txt: [%s]: unknown key %q", section.Name, key))
			}
		}
		all = append(all, store)
	}
	return all
}

// FindStore returns the credential store that reading file would open. ok is false if there is
// none, or if file is a public part of it.
func FindStore(file string, isRecursive bool) (store Store, ok bool) {
	normalized, configDir := pattern.NormalizePath(file), ""
	if isRecursive {
		configDir = findProgramConfigDir(file)
	}
	for _, store := range stores {
		if normalized.IsIn(store.paths) || configDir != "" && store.paths.HasPatternUnderHome(configDir) {
			return store, !IsPublicFile(file)
		}
	}
	return Store{}, false
}

// findProgramConfigDir returns ".aws" for ~/.aws, and "" for a directory that is not one program's own.
func findProgramConfigDir(file string) string {
	const sharedDirs = ".config|.local|.local/share|.cache|.claude|.codex|.gemini|.cargo|.m2"
	homeRelative, _ := action.CutHomeDir(file)
	if !strings.HasPrefix(homeRelative, ".") || match.AnyWildcard(sharedDirs, homeRelative) {
		return ""
	}
	return strings.ToLower(homeRelative)
}

// HasSecretFileName reports whether file is named like a project's secrets, as .env is.
func HasSecretFileName(file string) bool { return secretFileNames.Matches(path.Base(file)) }

// IsPublicFile reports whether file holds no secret although it is stored or named like one.
func IsPublicFile(file string) bool {
	return publicFileNames.Matches(path.Base(file)) || strings.HasSuffix(file, ".ssh/config") || impact.FixtureDirs.Contains(file)
}

// IsSecretFile reports whether file is a credential store, a process's environment or a project's secrets.
func IsSecretFile(file string, isRecursive bool) bool {
	if _, isStore := FindStore(file, isRecursive); isStore || match.Wildcard("/proc/*/environ", file) {
		return true
	}
	return HasSecretFileName(file) && !IsPublicFile(file)
}

// IsPrivate reports whether file must not leave the machine, because it is a secret file or a
// directory that contains some.
func IsPrivate(p *detectors.Pass, file string, isRecursive bool) bool {
	if IsSecretFile(file, isRecursive) || match.AnyWildcard("/etc/passwd|/etc/sudoers", file) {
		return true
	}
	return pathzone.Classify(p, file) == pathzone.ZoneCritical || isRecursive && IsSharedConfigDir(file)
}

// IsSharedConfigDir reports whether file is a directory, such as ~/.config, that holds the settings of many programs.
func IsSharedConfigDir(file string) bool {
	homeRelative, _ := action.CutHomeDir(file)
	return match.AnyWildcard(".config|.local|.local/share|.mozilla*|library", homeRelative)
}

// DumpsEnvironment reports whether cmd prints every environment variable.
func DumpsEnvironment(cmd *action.Command) bool {
	switch cmd.Name {
	case "env", "printenv", "set", "export", "declare":
		return !cmd.HasChild && !slices.ContainsFunc(cmd.Args, func(w action.Word) bool { return !pattern.IsFlag(w.Text) })
	case "ls":
		return pattern.HasArgument(cmd.Args, "env:*") // PowerShell
	}
	return false
}

// ServicesByClient maps a command-line client to the service whose token it prints.
var ServicesByClient = map[string]string{"gh": "github", "gcloud": "google", "az": "azure"}
