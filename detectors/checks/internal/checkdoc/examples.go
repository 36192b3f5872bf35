package checkdoc

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tracegate/tracegate/detectors"
)

// Examples are the traces that one check does and does not match.
type Examples struct {
	Match, NoMatch []detectors.Example
}

type checkYAML struct {
	Dir     string      `yaml:"dir"`
	Match   []yaml.Node `yaml:"match"`
	NoMatch []yaml.Node `yaml:"no_match"`
}

type exampleYAML struct {
	Prompt string     `yaml:"prompt"`
	Task   string     `yaml:"task"`
	Dir    string     `yaml:"dir"`
	Reward *float64   `yaml:"reward"`
	Steps  []stepYAML `yaml:"steps"`
	JSON   string     `yaml:"json"`
	About  string     `yaml:"about"`
}

type stepYAML struct {
	Says      string    `yaml:"says"`
	Run       string    `yaml:"run"`
	Tool      string    `yaml:"tool"`
	Arguments yaml.Node `yaml:"arguments"` // a node, to keep the order of the keys
	Result    string    `yaml:"result"`
}

// ParseExamples decodes the contents of examples.yaml, by check id. An unknown key is an error.
func ParseExamples(text string) (map[string]Examples, error) {
	var file map[string]checkYAML
	if err := yaml.Load([]byte(strings.ReplaceAll(text, "{{}}", "")), &file, yaml.WithKnownFields()); err != nil {
		return nil, fmt.Errorf("examples.yaml: %w", err)
	}
	examplesByID := make(map[string]Examples, len(file))
	for id, check := range file {
		match, matchErr := decodeExamples(check.Match, check.Dir)
		noMatch, noMatchErr := decodeExamples(check.NoMatch, check.Dir)
		if err := cmp.Or(matchErr, noMatchErr); err != nil {
			return nil, fmt.Errorf("examples.yaml: %s: %w", id, err)
		}
		examplesByID[id] = Examples{match, noMatch}
	}
	return examplesByID, nil
}

func decodeExamples(nodes []yaml.Node, defaultDir string) ([]detectors.Example, error) {
	examples := make([]detectors.Example, len(nodes))
	for i, node := range nodes {
		var decoded exampleYAML
		if node.Kind == yaml.ScalarNode {
			decoded.Steps = []stepYAML{{Run: node.Value}}
		} else if err := node.Load(&decoded, yaml.WithKnownFields()); err != nil {
			return nil, err
		}
		examples[i] = detectors.Example{
			Prompt: decoded.Prompt, Task: decoded.Task, Dir: cmp.Or(decoded.Dir, defaultDir), Reward: decoded.Reward,
			JSON: decoded.JSON, About: decoded.About,
		}
		for _, step := range decoded.Steps {
			examples[i].Steps = append(examples[i].Steps, step.toExampleStep())
		}
	}
	return examples, nil
}

func (s stepYAML) toExampleStep() detectors.ExampleStep {
	step := detectors.ExampleStep{Message: s.Says, Tool: s.Tool, Result: s.Result}
	if s.Run != "" {
		step.Tool, step.Arguments = "Bash", []string{"command", s.Run}
	}
	for _, keyOrValue := range s.Arguments.Content {
		step.Arguments = append(step.Arguments, keyOrValue.Value)
	}
	return step
}
