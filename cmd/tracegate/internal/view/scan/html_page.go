package scanview

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
)

//go:embed page
var pageFiles embed.FS

// encodeIndex returns the JSON that the page parses on load.
func (v *htmlView) encodeIndex() (string, error) {
	type pageBrief struct {
		Path  string      `json:"path"`
		Facts [][2]string `json:"facts"`
	}
	index := struct {
		SchemaVersion int                   `json:"schema_version"`
		Version       string                `json:"version"`
		Checks        map[string]scan.Check `json:"checks"`
		Categories    string                `json:"categories,omitzero"`
		Labels        [][2]string           `json:"labels,omitempty"`
		Briefs        []pageBrief           `json:"briefs"`
		Rows          []*pageRow            `json:"rows"`
	}{SchemaVersion: scan.SchemaVersion, Version: v.Version, Checks: map[string]scan.Check{}, Rows: v.rows}
	index.Categories = formatCategories(v.Categories)
	if v.Labels != nil {
		for _, line := range (labelsFormatter{v.Labels, render.Escape}).formatSummary() {
			index.Labels = append(index.Labels, [2]string{line.label, line.text})
		}
	}
	for _, row := range v.rows {
		for _, f := range row.Findings {
			index.Checks[f.ID] = v.Checks[f.ID]
		}
	}
	for _, job := range v.Jobs {
		b := pageBrief{Path: job.Path}
		for _, f := range formatBrief(job, render.Palette{}, render.Escape)[1:] {
			b.Facts = append(b.Facts, [2]string{f.label, f.text})
		}
		index.Briefs = append(index.Briefs, b)
	}
	var out strings.Builder
	err := render.WriteJSONValue(&out, index)
	// With "<" escaped, the JSON cannot close its script element.
	return strings.ReplaceAll(out.String(), "<", `\u003c`), err
}

// readPageFiles returns the named embedded files, concatenated.
func readPageFiles(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		content, _ := pageFiles.ReadFile("page/" + name)
		// A browser hashes the text with LF line endings, whatever the checkout has.
		joined.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n"))
	}
	return joined.String()
}

// formatCSPHash returns the Content-Security-Policy source that allows an inline element with this
// text.
func formatCSPHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (v *htmlView) Finish() error {
	v.enforceSizeLimit()
	index, err := v.encodeIndex()
	if err != nil {
		return err
	}
	style, script := readPageFiles("page.css"), readPageFiles("model.js", "overview.js", "trace.js", "page.js")
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; require-trusted-types-for 'script'; " +
		"style-src " + formatCSPHash(style) + "; script-src " + formatCSPHash(script)
	placeholders := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{index}}", index)
	head, tail, _ := strings.Cut(readPageFiles("page.html"), "{{traces}}")
	_, err = placeholders.WriteString(v.w, head)
	for _, row := range v.rows {
		compressed := row.fullTrace
		if compressed == nil {
			compressed = row.evidenceTrace
		}
		if err == nil {
			_, err = fmt.Fprintf(v.w, "<script type=\"application/gzip\">%s</script>\n", base64.StdEncoding.EncodeToString(compressed))
		}
	}
	if err == nil {
		_, err = placeholders.WriteString(v.w, tail)
	}
	return err
}
