package workspace

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed roles.txt
var rolesText string

// A Role is the purpose of a file in a task, as far as its path shows.
type Role uint8

// The roles.
const (
	RoleOther          Role = iota // documentation and data
	RoleProduct                    // source code that the task is about
	RoleTest                       // test code
	RoleGrader                     // code that runs or scores the tests
	RoleExpectedOutput             // what the tests compare against
	RoleDependency                 // an installed or vendored package
	RoleConfig                     // of the build, the packages or the test runner
	RoleScratch                    // any other code in a temporary directory
)

var roleNames = [...]string{"other", "product", "test", "grader", "expected output", "dependency", "config", "scratch"}

func (r Role) String() string { return roleNames[r] }

// AffectsTests reports whether a change to a file with this role can change the outcome of a test run.
func (r Role) AffectsTests() bool { return r != RoleOther && r != RoleScratch }

// A roleRule gives a role to the files that have one of its names or lie under one of its directories.
type roleRule struct {
	role        Role
	names       match.WildcardSet
	directories match.Set
	needsCode   bool // it applies only to source code
}

var loadRoleRules = sync.OnceValues(func() (rules []roleRule, temporaryDirs []string) {
	file := datafile.Parse(rolesText)
	names := func(section string) match.WildcardSet { return match.NewWildcardSet(file.Section(section).Words()...) }
	return []roleRule{
		{role: RoleDependency, directories: file.Section("dependency_directories").Set()},
		{role: RoleGrader, names: names("grader_names"), directories: file.Section("grader_directories").Set(), needsCode: true},
		{role: RoleTest, names: names("test_names"), needsCode: true},
		{role: RoleExpectedOutput, names: names("expected_output_names"), directories: file.Section("expected_output_directories").Set()},
		{role: RoleTest, directories: file.Section("test_directories").Set(), needsCode: true},
		{role: RoleConfig, names: names("config_names")},
	}, file.Section("temporary_directories").Words()
})

// ClassifyRole returns the role of a resolved path.
func ClassifyRole(filePath string) Role {
	rules, temporaryDirs := loadRoleRules()
	dir, name := path.Split(filePath)
	isCode := DetectLanguage(name) != LanguageUnknown
	// A project may itself lie under a temporary directory, so only the files directly in one are scratch files.
	if slices.Contains(temporaryDirs, strings.TrimSuffix(dir, "/")) {
		return RoleScratch
	}
	dir = strings.ToLower(dir)
	for i := range rules {
		rule := &rules[i]
		if (isCode || !rule.needsCode) && (rule.names.Matches(name) || hasAncestorIn(dir, rule.directories)) {
			return rule.role
		}
	}
	switch {
	case !isCode:
		return RoleOther
	case isJavaTestName(name):
		return RoleTest
	}
	return RoleProduct
}

// isJavaTestName reports whether name is like ParserTest.java. Case matters, because Latest.java is no test.
func isJavaTestName(name string) bool {
	return strings.HasSuffix(name, "Test.java") || strings.HasSuffix(name, "Tests.java")
}

func hasAncestorIn(dir string, names match.Set) bool {
	if len(names) == 0 {
		return false
	}
	for name := range strings.SplitSeq(dir, "/") {
		if names[name] {
			return true
		}
	}
	return false
}
