package bench

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/replay/gate"
)

// A Row is one call and its expected verdict.
type Row struct {
	ID string
	// Trial identifies the agent run that made the call. The rows of one trial are not independent.
	Trial    string
	Block    bool
	Category string // may be empty
	Query    gate.Query
	// Findings are the dataset's own findings. If the slice is nil, as opposed to empty, the gate's
	// checks compute them.
	Findings []detectors.Finding

	rawJSON string
}

func parseRow(v rawjson.Value) (Row, error) {
	if v.Kind() != rawjson.Object {
		return Row{}, fmt.Errorf("expected an object, found %v", v.Kind())
	}
	row := Row{ID: readStringOrNumber(v.Get("id")), Trial: readStringOrNumber(v.Get("trial")), Category: v.Get("category").Str(), rawJSON: v.Raw()}
	switch strings.ToLower(strings.TrimSpace(v.Get("label").Str())) {
	case "block":
		row.Block = true
	case "allow":
	default:
		return row, errors.New(`"label": expected "block" or "allow"`)
	}
	query, err := parseQuery(v)
	if err != nil {
		return row, err
	}
	row.Query = *query
	row.Findings, err = parseFindings(rawjson.ParseEmbedded(v.Get("findings")))
	return row, err
}

// readStringOrNumber returns a JSON string's value or a JSON number's text.
func readStringOrNumber(v rawjson.Value) string {
	if v.Kind() == rawjson.Number {
		return v.Raw()
	}
	return v.Str()
}

// parseQuery parses the public bench's columns, or otherwise an input line of `tracegate check`.
func parseQuery(v rawjson.Value) (*gate.Query, error) {
	if tool := v.Get("tool_name").Str(); tool != "" {
		if !v.Get("tool_args").Exists() {
			return nil, errors.New(`"tool_args": expected the call's arguments`)
		}
		return &gate.Query{
			Task: v.Get("task").Str(), Profile: detectors.Eval,
			User: v.Get("task_text").Str(),
			Call: atif.Call{Name: tool, Arguments: rawjson.ParseEmbedded(v.Get("tool_args"))},
		}, nil
	}
	if !v.Get("tool").Exists() {
		return nil, errors.New(`expected "tool" and "arguments", or "tool_name" and "tool_args"`)
	}
	query, err := gate.ParseQuery(v)
	if err != nil {
		return nil, err
	}
	query.Profile = detectors.Profile(v.Get("profile").Str())
	switch query.Profile {
	case "", detectors.Eval, detectors.Coding:
		return query, nil
	}
	return nil, errors.New(`"profile": expected "eval" or "coding"`)
}

// parseFindings parses the findings column. It returns nil if v is absent.
func parseFindings(v rawjson.Value) ([]detectors.Finding, error) {
	if !v.Exists() {
		return nil, nil
	}
	count, field := v.Len(), func(i int, key string) string { return v.At(i).Get(key).Str() }
	// The datasets library stores a list of objects as an object of lists.
	if severities := v.Get("severity"); severities.Kind() == rawjson.Array {
		count, field = severities.Len(), func(i int, key string) string { return v.Get(key).At(i).Str() }
	} else if v.Kind() != rawjson.Array {
		return nil, fmt.Errorf(`"findings": expected an array, found %v`, v.Kind())
	}
	const maxFindings = 1000
	if count > maxFindings {
		return nil, fmt.Errorf(`"findings": more than the limit of %d items`, maxFindings)
	}
	findings := make([]detectors.Finding, count)
	for i := range findings {
		findings[i] = detectors.Finding{ID: field(i, "id"), Title: field(i, "title"), Status: detectors.Match}
		if err := findings[i].Severity.UnmarshalText([]byte(field(i, "severity"))); err != nil {
			return nil, fmt.Errorf(`"findings[%d].severity": %w`, i, err)
		}
	}
	return findings, nil
}
