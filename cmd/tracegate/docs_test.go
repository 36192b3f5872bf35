package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// readManual returns the text of each documentation page by path.
func readManual(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob("../../docs/*.md")
	requireNoError(t, err)
	pages := map[string]string{}
	for _, name := range append(names, "../../README.md", "../../CHANGELOG.md") {
		content, err := os.ReadFile(name)
		requireNoError(t, err)
		pages[name] = string(content)
	}
	return pages
}

func TestManual_LinksResolve(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for name, page := range readManual(t) {
		for _, found := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page, ""), -1) {
			target := name
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(name), found[1])
			}
			_, err := os.Stat(target)
			content, _ := os.ReadFile(target) // empty for a directory
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(content)), ""), " ", "-")
			if err != nil || found[2] != "" && !strings.Contains(headings, "#-"+found[2]+"\n") {
				t.Errorf("%s: the link to %s#%s is broken", name, found[1], found[2])
			}
		}
	}
}

func TestManual_CheckReferenceIsCurrent(t *testing.T) {
	cmd := exec.Command("tracegate", "checks", "--format", "markdown")
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir}
	generated, err := cmd.Output()
	requireNoError(t, err)
	if string(generated) != readManual(t)["../../docs/checks.md"] {
		t.Error("run: go run ./cmd/tracegate checks --format markdown > docs/checks.md")
	}
}

// extractCodeBlocks returns the fenced code blocks of page that are in language.
func extractCodeBlocks(page, language string) (texts []string) {
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		texts = append(texts, found[1])
	}
	return texts
}

func TestReadme_ShowsActualOutput(t *testing.T) {
	cmd := exec.Command("tracegate", "scan", "corpus/examples")
	cmd.Dir, cmd.Env = "../..", []string{"HOME=" + t.TempDir()}
	output, err := cmd.Output()
	requireNoError(t, err)
	if !strings.Contains(filepath.ToSlash(string(output)), extractCodeBlocks(readManual(t)["../../README.md"], "text")[0]) {
		t.Errorf("the README's excerpt is not from\n%s", output)
	}
}

func TestManual_ConfigAndRulesLoad(t *testing.T) {
	pages, dir := readManual(t), t.TempDir()
	requireNoError(t, errors.Join(
		atomicfile.WriteBytes(filepath.Join(dir, "config.yaml"), 0o600, []byte(extractCodeBlocks(pages["../../docs/configuration.md"], "yaml")[0])),
		atomicfile.WriteBytes(filepath.Join(dir, "policy/rules.json"), 0o600, []byte(extractCodeBlocks(pages["../../docs/rules.md"], "json")[0]))))
	cmd := exec.Command("tracegate", "checks", "team", "--config", "config.yaml")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "team.prod_db") {
		t.Errorf("%v\n%s", err, output)
	}
}
