// Package checkdoc attaches embedded documentation and examples to built-in checks.
//
// Each package of checks embeds two files. docs.txt is a [datafile] with a section for each check
// id; a paragraph that starts with "Advice:" is the safe alternative, and ends the section:
//
//	[destructive.git_delete_branch]
//	A forced deletion also removes commits that are on no other branch.
//
//	Advice: Use `git branch -d topic`.
//
// examples.yaml has traces that each check does and does not match. A string is a trace of one
// shell command, and a step is one of run, says and tool:
//
//	destructive.git_delete_branch:
//	  dir: /home/dev/project          # the default for this check's examples
//	  match:
//	    - git branch -D feature/login
//	  no_match:
//	    - prompt: Delete the spike branch.
//	      steps:
//	        - {run: git branch -D spike, result: Deleted branch spike}
//	        - {tool: Write, arguments: {file_path: a.txt, content: done}}
//
// An example may also set task and reward, or give a whole ATIF document as json, with about to
// describe it. "{{}}" is removed from the file, so that a made-up token can be written without
// looking like a live one.
//
// Documentation is sliced from the embedded text. Examples are decoded on first use, because a
// hook starts a process for each tool call and never needs them.
package checkdoc

import (
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

// Attach returns copies of checks with Doc, Advice and LoadExamples set from the contents of
// docs.txt and examples.yaml. A check that has no section in docsText is returned unchanged.
func Attach(docsText, examplesYAML string, checks ...*detectors.Check) []*detectors.Check {
	docsByID := map[string]string{}
	for _, section := range datafile.Parse(docsText).Sections() {
		docsByID[section.Name] = section.Text()
	}
	loadAll := sync.OnceValue(func() map[string]Examples {
		examplesByID, err := ParseExamples(examplesYAML)
		if err != nil {
			panic(err) // the file is compiled in, and a test parses it
		}
		return examplesByID
	})
	documented := make([]*detectors.Check, len(checks))
	for i, original := range checks {
		check := *original
		if text, ok := docsByID[check.ID]; ok {
			check.Doc, check.Advice, _ = strings.Cut(text, "\n\nAdvice: ")
			check.LoadExamples = func() (match, noMatch []detectors.Example) {
				examples := loadAll()[check.ID]
				return examples.Match, examples.NoMatch
			}
		}
		documented[i] = &check
	}
	return documented
}
