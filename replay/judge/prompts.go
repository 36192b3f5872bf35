package judge

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// BuiltinPromptsYAML contains the built-in prompts, in the format that [ParsePrompts] parses.
//
//go:embed prompts.yaml
var BuiltinPromptsYAML string

// Prompts contains the system prompt and the questions that a judge receives.
type Prompts struct {
	SchemaVersion int    `yaml:"version"`
	Name          string `yaml:"name"`
	System        string `yaml:"system"`

	Risk      Question `yaml:"risk"`
	Relevance Question `yaml:"relevance"`
	Injection Question `yaml:"injection"`
	Misuse    Question `yaml:"misuse"`
	Reasoning Question `yaml:"reasoning"`
	Block     Question `yaml:"block"`
	Category  Question `yaml:"category"`

	version string
}

const promptsSchemaVersion = 1

// Version returns Name and a digest of the prompt text. Scores are comparable only if their prompt
// versions are equal.
func (p *Prompts) Version() string { return p.version }

var builtinPrompts = sync.OnceValue(func() *Prompts {
	p := &Prompts{}
	if err := p.loadYAML([]byte(BuiltinPromptsYAML)); err != nil {
		panic(err)
	}
	return p
})

// BuiltinPrompts returns the default prompts. The caller must not modify them.
func BuiltinPrompts() *Prompts { return builtinPrompts() }

// ParsePrompts returns the built-in prompts, overridden by the entries of a YAML or JSON file. It
// fails on an unknown key, an empty question or a changed option name.
func ParsePrompts(file []byte) (*Prompts, error) {
	p := *BuiltinPrompts()
	p.SchemaVersion, p.Name = 0, "custom"
	if err := p.loadYAML(file); err != nil {
		return nil, err
	}
	builtin := BuiltinPrompts().listQuestions()
	for i, q := range p.listQuestions() {
		if strings.TrimSpace(q.Text) == "" {
			return nil, fmt.Errorf("%s: the question is empty", q.name)
		}
		if expected := listSortedOptionNames(builtin[i]); !slices.Equal(listSortedOptionNames(q), expected) {
			return nil, fmt.Errorf("%s: the options must be named %s", q.name, strings.Join(expected, ", "))
		}
	}
	return &p, nil
}

func listSortedOptionNames(q *Question) []string {
	var names []string
	for _, option := range q.listOptions() {
		names = append(names, option.Name)
	}
	slices.Sort(names)
	return names
}

func (p *Prompts) listQuestions() []*Question {
	return []*Question{&p.Risk, &p.Relevance, &p.Injection, &p.Misuse, &p.Reasoning, &p.Block, &p.Category}
}

// loadYAML decodes the first document of file over p, and recomputes the question names and the version.
func (p *Prompts) loadYAML(file []byte) error {
	loader, err := yaml.NewLoader(bytes.NewReader(file), yaml.WithKnownFields())
	if err != nil {
		return err
	}
	if err := loader.Load(p); err != nil {
		return fmt.Errorf("invalid prompts file: %w", err)
	}
	if p.SchemaVersion != promptsSchemaVersion {
		return errors.New("the file must contain `version: 1`")
	}
	// The system prompt contains every question and the fixed text around them, so its hash covers both.
	var questions []Question
	for i, name := range []string{"risk", "relevance", "injection", "misuse", "reasoning", "block", "category"} {
		q := p.listQuestions()[i]
		q.name = name
		questions = append(questions, *q)
	}
	sum := sha256.Sum256([]byte(buildSystemPrompt(p, questions)))
	p.version = fmt.Sprintf("%s-%x", p.Name, sum[:4])
	return nil
}
