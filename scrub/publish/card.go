package publish

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"go.yaml.in/yaml/v4"
)

const cardPath = "README.md"

//go:embed card.md
var cardTemplate string

// cardMetadata is the YAML front matter of the dataset card.
type cardMetadata struct {
	Name    string          `yaml:"pretty_name"`
	Tags    []string        `yaml:"tags"`
	Configs []datasetConfig `yaml:"configs,omitempty"`
}

type datasetConfig struct {
	Name      string      `yaml:"config_name"`
	IsDefault bool        `yaml:"default,omitempty"`
	DataFiles []dataFiles `yaml:"data_files"`
}

type dataFiles struct {
	Split string   `yaml:"split"`
	Paths []string `yaml:"path"`
}

type formatTotals struct{ Files, Traces int }

// cardData is the input of the card.md template. It covers every directory that has a manifest.
type cardData struct {
	Metadata, Name, Repo, Version string
	Traces                        int
	Formats                       map[string]formatTotals
	Redactions                    map[string]int
	HasEvents, HasSessions        bool
}

// addCard adds the dataset card to the uploads. It replaces an existing README only if publish
// wrote it and nobody has edited it since.
func (p *Plan) addCard(ctx context.Context) error {
	p.HasCustomCard = slices.ContainsFunc(p.Copies, func(c *Copy) bool { return c.RepoPath() == cardPath })
	if _, exists := p.published[cardPath]; exists {
		local, err := p.downloadFile(ctx, cardPath)
		if err != nil {
			return err
		}
		text, err := os.ReadFile(local)
		if err != nil {
			return err
		}
		body, _, _ := strings.Cut(string(text), checksumPrefix)
		p.HasCustomCard = string(text) != appendChecksum(body)
	}
	if p.HasCustomCard {
		return nil
	}
	text, err := p.renderCard()
	if err != nil {
		return err
	}
	p.cardText = appendChecksum(text)
	return p.addMetadataFile(cardPath, func(w io.Writer) error {
		_, err := io.WriteString(w, p.cardText)
		return err
	})
}

const checksumPrefix = "\n<!-- tracegate card 1 "

// appendChecksum returns text with a final comment that holds its checksum, by which a later run
// detects edits.
func appendChecksum(text string) string {
	return fmt.Sprintf("%s%s%.8x: publish updates this file until someone edits it. -->\n", text, checksumPrefix, sha256.Sum256([]byte(text)))
}

// renderCard returns the text of the dataset card, without its checksum.
func (p *Plan) renderCard() (string, error) {
	data := cardData{Repo: p.options.Repo.ID, Name: path.Base(p.options.Repo.ID), Version: p.options.Version, Formats: map[string]formatTotals{}, Redactions: map[string]int{}}
	shardGlobs, viewerStatuses := map[string]bool{}, map[string]string{}
	for name := range p.published {
		viewerStatuses[name] = ""
	}
	for repoDir, dirManifest := range p.manifests {
		for _, entry := range dirManifest.Files {
			data.addEntry(entry)
			viewerStatuses[path.Join(repoDir, entry.Path)] = entry.Viewer
			if entry.Events.Shard > 0 {
				shardGlobs[escapeGlob(formatShardPath(repoDir, entry.Events.Shard))] = true
			}
		}
	}
	metadata := cardMetadata{Name: data.Name, Tags: []string{"agent-traces", "tracegate"}}
	data.HasEvents = metadata.addConfig("events", slices.Sorted(maps.Keys(shardGlobs)))
	data.HasSessions = metadata.addConfig("sessions", buildSessionGlobs(viewerStatuses))
	frontMatter, err := yaml.Marshal(metadata)
	data.Metadata = string(frontMatter)
	var text bytes.Buffer
	err = cmp.Or(err, template.Must(template.New("").Parse(cardTemplate)).Execute(&text, data))
	return text.String(), err
}

func (c *cardData) addEntry(entry Entry) {
	format := sanitizeWord(cmp.Or(entry.Format, "other"))
	c.Traces += entry.Traces
	c.Formats[format] = formatTotals{c.Formats[format].Files + 1, c.Formats[format].Traces + entry.Traces}
	for kind, count := range entry.Redactions {
		c.Redactions[sanitizeWord(kind)] += count
	}
}

// sanitizeWord replaces punctuation in text, so that a value from an edited manifest cannot become
// markup.
func sanitizeWord(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, text)
}

// addConfig adds a config if paths is not empty, and reports whether it did. The first config is
// the default.
func (m *cardMetadata) addConfig(name string, paths []string) bool {
	if len(paths) > 0 {
		m.Configs = append(m.Configs, datasetConfig{name, len(m.Configs) == 0, []dataFiles{{"train", paths}}})
	}
	return len(paths) > 0
}
