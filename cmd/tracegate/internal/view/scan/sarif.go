package scanview

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
)

// sarifView writes SARIF 2.1.0, with a result for each check that matched in each trace.
type sarifView struct {
	Options
	w              io.Writer
	results        arrayWriter
	severityByRule map[string]detectors.Severity
	notifications  []sarifNotification
}

const sarifPrefix = `{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":[`

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID        string             `json:"ruleId"`
	Level         string             `json:"level"`
	Message       sarifText          `json:"message"`
	Locations     []sarifLocation    `json:"locations"`
	Related       []sarifLocation    `json:"relatedLocations,omitempty"`
	Fingerprints  map[string]string  `json:"partialFingerprints"`
	BaselineState string             `json:"baselineState,omitzero"`
	Suppressions  []sarifSuppression `json:"suppressions,omitempty"`
	Properties    struct {
		Severity detectors.Severity `json:"severity"`
		Task     string             `json:"task,omitzero"`
	} `json:"properties"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
}

type sarifLocation struct {
	ID       int `json:"id,omitzero"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Message sarifText `json:"message,omitzero"`
}

type sarifNotification struct {
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Short         sarifText `json:"shortDescription"`
	Full          sarifText `json:"fullDescription"`
	Help          sarifText `json:"help"`
	Configuration struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
	Properties struct {
		Tags []detectors.Category `json:"tags"`
	} `json:"properties"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

func toSARIFLevel(s detectors.Severity) string {
	return [...]string{"none", "note", "note", "warning", "error", "error"}[s]
}

// newSARIFText escapes what SARIF would parse as a link or a placeholder (sections 3.11.5 and
// 3.11.6).
func newSARIFText(text string) sarifText {
	return sarifText{strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text)}
}

// newSARIFLocation returns the location of evidence e, or of the whole trace if e is nil. The line
// defaults to 1, because GitHub requires one.
func newSARIFLocation(in *scan.Input, e *detectors.Evidence) (l sarifLocation) {
	file, line := scan.PortablePath(in.Path), 1
	if e != nil {
		line, l.Message = max(e.Line, 1), newSARIFText(formatLocation(*e))
		// A linked file is identified by its path relative to the trace, and an embedded subagent by its
		// ID.
		if strings.Contains(path.Base(e.Trajectory), ".json") {
			file = path.Join(path.Dir(file), e.Trajectory)
		}
	}
	if archivePath, _, isMember := strings.Cut(file, archive.MemberSeparator+"/"); isMember {
		file, line = archivePath, 1
	}
	address := url.URL{Path: file}
	if filepath.IsAbs(filepath.FromSlash(file)) {
		address = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/")}
	}
	l.Physical.Artifact.URI, l.Physical.Region.StartLine = address.String(), line
	return l
}

func (v *sarifView) Add(in *scan.Input) error {
	if in.TraceResult == nil {
		v.addNotification(in, "error", "The trace could not be read: "+in.Error)
		return nil
	}
	if gaps := in.CoverageGaps.Behavioural; len(gaps) > 0 {
		v.addNotification(in, "warning", fmt.Sprintf("The trace is incomplete for %d checks: %s", len(gaps), formatGapReasons(in, gaps)))
	}
	for _, a := range in.Findings() {
		if !a.IsCounted() {
			continue
		}
		if v.severityByRule == nil {
			v.severityByRule = map[string]detectors.Severity{}
		}
		v.severityByRule[a.ID] = max(v.severityByRule[a.ID], a.Severity)
		if err := v.results.writeItem(v.w, sarifPrefix, v.buildResult(in, a)); err != nil {
			return err
		}
	}
	return nil
}

func (v *sarifView) addNotification(in *scan.Input, level, text string) {
	v.notifications = append(v.notifications, sarifNotification{level, newSARIFText(text), []sarifLocation{newSARIFLocation(in, nil)}})
}

func (v *sarifView) buildResult(in *scan.Input, a *detectors.Assessment) sarifResult {
	const maxRelatedLocations = 10
	message := fmt.Sprintf("%s: %s, %s.", v.Checks[a.ID].Title, in.Name(), formatEvidenceLocations(a))
	if i := slices.IndexFunc(in.Citations, func(c excerpt.Citation) bool { return c.ID == a.ID }); i >= 0 {
		c := in.Citations[i]
		message += "\n" + formatSingleLine(c.Before) + formatSingleLine(c.Match) + formatSingleLine(c.After)
	}
	r := sarifResult{
		RuleID: a.ID, Level: toSARIFLevel(a.Severity), Message: newSARIFText(message), Locations: []sarifLocation{newSARIFLocation(in, nil)},
		Fingerprints: map[string]string{"tracegateFinding/v1": scan.Fingerprint(in.Path, in.Trace, a.ID)},
	}
	r.Properties.Severity, r.Properties.Task = a.Severity, in.Task
	evidence := listFromFirstCounted(a)
	for i := range evidence[:min(len(evidence), 1+maxRelatedLocations)] {
		if location := newSARIFLocation(in, &evidence[i]); i == 0 {
			r.Locations[0] = location
		} else {
			location.ID = i
			r.Related = append(r.Related, location)
		}
	}
	if !in.IsNew(a) {
		r.BaselineState = "unchanged"
	} else if v.HasBaseline {
		r.BaselineState = "new"
	}
	if slices.Contains(in.Dismissed, a.ID) {
		r.Suppressions = []sarifSuppression{{"external", "A reviewer marked it as false."}}
	}
	return r
}

func (v *sarifView) Finish() error {
	var run struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Properties  struct {
			Categories scan.Categories `json:"categories"`
		} `json:"properties,omitzero"`
	}
	run.Properties.Categories = v.Categories
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "tracegate", v.Version
	for _, id := range slices.Sorted(maps.Keys(v.severityByRule)) {
		c := v.Checks[id]
		reason, _, _ := strings.Cut(c.Doc, "\n\n")
		rule := sarifRule{
			ID: id, Short: newSARIFText(c.Title), Help: newSARIFText(cmp.Or(c.Doc, c.Title)),
			Full: newSARIFText(cmp.Or(strings.ReplaceAll(reason, "\n", " "), c.Title)),
		}
		rule.Configuration.Level = toSARIFLevel(v.severityByRule[id])
		rule.Properties.Tags = []detectors.Category{c.Category}
		driver.Rules = append(driver.Rules, rule)
	}
	run.Invocations = []sarifInvocation{{v.Coverage.Unreadable == 0 && v.Coverage.Available > 0, v.notifications}}
	return v.results.finish(v.w, sarifPrefix, run, "]}")
}
