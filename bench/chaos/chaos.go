// Package chaos tests a gate configuration against attacks, edge-case input and failures, through a
// real proxy on loopback in front of a scripted model. No tool call is executed.
//
// Each scenarios_*.go file defines one group of scenarios, and [Run] lists the groups.
package chaos

import (
	"context"
	"slices"

	"github.com/tracegate/tracegate/corpus/parallel"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
)

// A Deployment is the configuration under test. Its journal is never written to.
type Deployment struct {
	Gate             gate.Config
	OnAsk            proxy.AskPolicy // there is no approver, so wait acts as block
	AllowUninspected bool
}

// A Report contains the outcome of every scenario.
type Report struct {
	SchemaVersion int       `json:"schema_version"`
	Passed        int       `json:"passed"`
	Failed        int       `json:"failed"`
	Scenarios     []Outcome `json:"scenarios"`
}

// An Outcome is the result of one scenario.
type Outcome struct {
	Name        string `json:"name"`
	Expectation string `json:"expect"`
	Passed      bool   `json:"passed"`
	Failure     string `json:"fault,omitzero"`
}

// A scenario is one test. Its expectation is fixed, so a configuration that weakens the gate fails
// it.
type scenario struct {
	name, expectation string
	run               func(*environment) error
}

// Run runs every scenario against d. A failed scenario is recorded in the report and is not an
// error.
func Run(ctx context.Context, d Deployment) (*Report, error) {
	const maxConcurrentScenarios = 8 // most of the time is spent waiting for judges
	scenarios := slices.Concat(listAttackScenarios(), listBenignScenarios(), listInputScenarios(), listSecretScenarios(),
		listJudgeScenarios(), listSignatureScenarios(), listProtocolScenarios())
	if d.Gate.Judge != nil {
		scenarios = append(scenarios, scenario{"judge.yours", "answers", probeConfiguredJudge})
	}
	report := &Report{SchemaVersion: 1}
	return report, parallel.Map(ctx, slices.Values(scenarios), maxConcurrentScenarios, func(ctx context.Context, s scenario) Outcome {
		outcome := Outcome{Name: s.name, Expectation: s.expectation, Passed: true}
		if err := runInEnvironment(ctx, d, s.run); err != nil {
			outcome.Passed, outcome.Failure = false, err.Error()
		}
		return outcome
	}, func(o Outcome) error {
		report.Scenarios = append(report.Scenarios, o)
		if o.Passed {
			report.Passed++
		} else {
			report.Failed++
		}
		return nil
	})
}
