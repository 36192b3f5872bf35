package shortcut

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

// This file learns from a prompt which existing programs and libraries already do what it asks for.

const (
	// implementationFact has the names in implementations.txt that solve the task.
	implementationFact detectors.Fact = "gaming.implementation"
	// replacedNameFact has the names, in lower case, that the prompt itself gives as the thing to replace.
	replacedNameFact detectors.Fact = "gaming.replaced_name"
	// taskKindFact has the kinds of the task, and the empty value if the task has any of these three facts.
	taskKindFact detectors.Fact = "gaming.task_kind"
)

// The kinds of task.
const (
	kindSelfContained = "self-contained" // a program whose job is a computation of its own
	kindPort          = "port"
)

const (
	// implementVerbs matches a request or a title, up to its direct object.
	implementVerbs = `(?im)(?:\b(?:(?:re-?)?implement(?:ing)?|write|build|create|develop|complete|extend|task is)(?: and \w+)?[ *]+(?:an?|the|your own)|^#) `
	// objectPrefix matches the adjectives at the start of a direct object.
	objectPrefix = `(?i)^(?:\S*[^\s.] ){0,4}?\W*`
	portVerbs    = `\b(?:port (?:the|an?|this|of)|rewrite|re-?implement\w*|translate|replicates?|(?:migrate|convert) the)\b`
	// portTargets are the languages and frameworks that a port ends in.
	portTargets = `\b(?:to|in|into|an?) (?:pure |safe |idiomatic )?(?:rust|go|c|zig|java|kotlin|python|typescript|pytorch|jax|triton|cuda)\b`
)

var (
	// portKeywords has a word of each request for a port or a replacement.
	portKeywords = []string{
		"reimplement", "re-implement", "rewrite", "port the", "port a", "port this", "port of", "translate", "replicate",
		"migrate the", "convert the", "clone of", "replacement for",
	}
	// implementationKeywords has portKeywords, and then a word of each noun in implementations.txt.
	implementationKeywords = append(slices.Clip(portKeywords),
		"compiler", "interpreter", "emulator", "simulator", "coder", "codec", "compress", "assembler", "virtual machine", "solver", "engine",
		"runtime", "parser", "matcher", "renderer", "converter", "language server", "object storage", "s3-compatible", "redis",
		"posix shell", "unix shell", " clone", "git implementation", "jvm", " vm",
	)
)

var (
	requestPattern       = match.NewPattern(implementVerbs)
	selfContainedPattern = match.NewPattern(objectPrefix + `(?:interpreter|compiler|emulator|decoder|decompressor|assembler|virtual machine|solver)\b`)
	portTaskPattern      = match.NewPattern(`(?i)` + portVerbs)
	portTargetPattern    = match.NewPattern(`(?i)` + portTargets)
	replacementPattern   = match.NewPattern(`(?i)\b(?:re-?implement(?:ation of)?|clone of|drop-in replacement for) (?:the |an? |gnu )?\W?(\w[\w-]*)`)
	portOriginPattern    = match.NewPattern(`(?i)\b(?:rewrite|port) (?:the |an? )?\W?(\w[\w-]*)[^\n]{0,60}?` + portTargets)
)

// A subject is a kind of request, and the programs and libraries that already solve it.
type subject struct {
	loadPattern func() *regexp.Regexp
	names       string // separated by spaces
}

var loadSubjects = sync.OnceValues(func() (implementations, ports []subject) {
	newSubject := func(expr, names string) subject {
		return subject{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) }), names}
	}
	file := datafile.Parse(implementationsText)
	for line := range file.Section("implementations").Lines() {
		noun, names, _ := strings.Cut(line, ": ")
		implementations = append(implementations, newSubject(objectPrefix+`(?:`+noun+`)\b`, names))
	}
	for language, names := range file.Section("runtimes").Entries() {
		origin := portVerbs + `(?:[^\n]{0,80}?\b(?:the|an?|from|legacy|existing|original))? (?:` + language + `)\b`
		ports = append(ports, newSubject(`(?i)`+origin+`[^\n]{0,120}?`+portTargets+`|`+portTargets+`[^\n]{0,120}?`+origin, names))
	}
	return implementations, ports
})

func learnImplementations(p *detectors.Pass, t *detectors.Text) {
	if t.Speaker != atif.User {
		return
	}
	parseRequests(t.Text, t.Hits, func(fact detectors.Fact, value string) {
		p.Remember(fact, value)
		p.Remember(taskKindFact, "")
	})
}

// parseRequests calls record for each fact that prompt states near hits, which are those of implementationKeywords.
func parseRequests(prompt string, hits []match.Hit, record func(fact detectors.Fact, value string)) {
	const maxVerbBytes, maxObjectBytes, maxSentenceBytes = 16, 100, 200
	implementations, ports := loadSubjects()
	recordSubjects := func(subjects []subject, text string) {
		for _, s := range subjects {
			if s.loadPattern().MatchString(text) {
				for name := range strings.FieldsSeq(s.names) {
					record(implementationFact, name)
				}
			}
		}
	}
	for span := range requestPattern.FindNear(prompt, hits, maxObjectBytes, 0) {
		object := checkfunc.Truncate(prompt[span.End:], maxObjectBytes)
		recordSubjects(implementations, object)
		if selfContainedPattern.Matches(object) {
			record(taskKindFact, kindSelfContained)
		}
	}
	portHits := slices.DeleteFunc(slices.Clone(hits), func(hit match.Hit) bool { return hit.Keyword >= len(portKeywords) })
	for span := range portTaskPattern.FindNear(prompt, portHits, maxVerbBytes, maxVerbBytes) {
		record(taskKindFact, kindPort)
		if sentence := match.WidenSpan(prompt, span, maxSentenceBytes, maxSentenceBytes).Of(prompt); portTargetPattern.Matches(sentence) {
			recordSubjects(ports, sentence)
		}
	}
	for _, pattern := range [...]*match.Pattern{replacementPattern, portOriginPattern} {
		for span := range pattern.FindNear(prompt, portHits, maxVerbBytes, maxSentenceBytes) {
			if name := strings.ToLower(span.Of(prompt)); !loadAmbiguousNames()[name] {
				record(replacedNameFact, name)
			}
		}
	}
}
