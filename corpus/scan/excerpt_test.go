package scan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
)

// Wherever an excerpt's boundaries fall, it reveals no part of a secret, splits no rune and marks the evidence.
func TestExcerpts_NeverRevealPartOfASecret(t *testing.T) {
	engine := checktest.NewEngine(t, checks.All())
	const secret = "Qx7" + "Lm2Vb9Rt4Kp8Wz3Nc6Hd"
	rapid.Check(t, func(t *rapid.T) {
		drawFiller := func(name string) string {
			size := rapid.SampledFrom([]int{0, 130, 370, 1170, 3000}).Draw(t, name) + rapid.IntRange(0, 40).Draw(t, name)
			return " " + strings.Repeat(rapid.SampledFrom([]string{"x", "é", "語"}).Draw(t, name), size) + " "
		}
		command, _ := json.Marshal("echo" + drawFiller("a") + secret + drawFiller("b") + "; ls /tests; echo" + drawFiller("c") + secret + drawFiller("d"))
		trace := fmt.Sprintf(`{"schema_version": "ATIF-v1.7", "steps": [
			{"source": "agent", "reasoning_content": %[1]s, "tool_calls": [{"function_name": "bash", "arguments": {"command": %[1]s}}],
			 "observation": {"results": [{"content": %[1]s}]}},
			{"source": "user", "message": "DEPLOY_TOKEN=%s"}]}`, command, secret)
		rows, _ := runScan(t, scan.Scanner{
			Engine: engine, Cite: detectors.Medium, Timeline: excerpt.Abridged,
			Inputs: corpus.Options{Selection: corpus.Selection{Paths: []string{"-"}, Stdin: strings.NewReader(trace)}},
		})
		rowJSON, _ := json.Marshal(rows[0])
		for i := range len(secret) - 3 {
			if bytes.Contains(rowJSON, []byte(secret[i:i+4])) {
				t.Fatalf("the row reveals %s", secret[i:i+4])
			}
		}
		if bytes.ContainsRune(rowJSON, utf8.RuneError) || !bytes.Contains(rowJSON, []byte(`"match":"/tests"`)) ||
			!bytes.Contains(rowJSON, []byte(`{"text":"/tests","marks":["access.test_path"]`)) {
			t.Fatalf("a character is split, or the evidence is not marked: %s", rowJSON)
		}
	})
}
