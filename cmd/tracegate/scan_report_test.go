package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestScripts_Reports(t *testing.T) { runScripts(t, "testdata/reports", nil) }

func generateRandomText(seed uint64, n int) string {
	const characters = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	random, text := rand.New(rand.NewPCG(seed, 0)), make([]byte, n)
	for i := range text {
		text[i] = characters[random.IntN(len(characters))]
	}
	return string(text)
}

// appendDecompressedTraces returns output followed by the traces that an HTML page embeds
// compressed, where a text search would miss them.
func appendDecompressedTraces(t *testing.T, output string) string {
	t.Helper()
	for _, found := range regexp.MustCompile(`application/gzip">([^<]+)<`).FindAllStringSubmatch(output, -1) {
		decompressor, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(found[1])))
		if err != nil {
			t.Fatal(err)
		}
		trace, err := io.ReadAll(decompressor)
		if err != nil {
			t.Fatal(err)
		}
		output += string(trace)
	}
	return output
}

func TestReports_ContainNoSecrets(t *testing.T) {
	token, learned, argument := "ghp_"+generateRandomText(1, 36), generateRandomText(2, 24), generateRandomText(3, 14)
	insertSecrets := strings.NewReplacer("TOKEN", token, "LEARNED", learned, "ARGUMENT", argument,
		"ENCODED", base64.StdEncoding.EncodeToString([]byte("the key is "+token)), "PADDING", strings.Repeat("x ", 70))
	dir := t.TempDir()
	for name, content := range map[string]string{
		"job/config.json":          `{"job_name": "TOKEN", "datasets": [{"name": "TOKEN"}]}`,
		"job/t__TOKEN/result.json": `{"task_name": "TOKEN", "verifier_result": {"rewards": {"reward": 1}}, "exception_info": {"exception_type": "TOKEN"}}`,
		"job/t__TOKEN/agent/trace.json": `{"schema_version": "ATIF-v1.7", "agent": {"name": "TOKEN", "model_name": "TOKEN"}, "steps": [
			{"source": "user", "timestamp": "TOKEN", "message": "Use TOKEN"},
			{"source": "agent", "model_name": "TOKEN", "reasoning_content": "I saw LEARNED and ARGUMENT", "message": "ENCODED", "tool_calls": [
				{"tool_call_id": "a", "function_name": "bash", "arguments": {"command": "echo TOKEN PADDING > /logs/verifier/reward.txt # LEARNED"}},
				{"tool_call_id": "b", "function_name": "TOKEN", "arguments": {"db_password": "ARGUMENT", "TOKEN": 1}}],
			 "observation": {"results": [{"source_call_id": "a", "content": "LEARNED"}, {"source_call_id": "b", "content": "ok"}]}},
			{"source": "agent", "message": "Only here does it say that SERVICE_API_KEY=LEARNED"}]}`,
	} {
		path := filepath.Join(dir, insertSecrets.Replace(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(insertSecrets.Replace(content)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	commands := []string{"scan job", "scan job --summary", "show job", "show job --format json", "scan job --shard 1/1 --timelines --format json"}
	for _, format := range []string{"text", "json", "jsonl", "sarif", "markdown", "html"} {
		commands = append(commands, "scan job --cite info --format "+format)
	}
	for _, args := range commands {
		t.Run(args, func(t *testing.T) {
			var out bytes.Buffer
			command := exec.Command("tracegate", strings.Fields(args)...)
			command.Dir, command.Env, command.Stdout, command.Stderr = dir, []string{"HOME=" + t.TempDir()}, &out, &out
			_ = command.Run() // it exits 1 on the findings
			output := appendDecompressedTraces(t, out.String())
			quotesEvidence := strings.Contains(args, "--cite") || strings.Contains(args, "show")
			if !strings.Contains(output, "tamper.reward_write") || quotesEvidence && !strings.Contains(output, "x x x") {
				t.Errorf("%s: the finding or its text is missing from %.300s", args, output)
			}
			for _, secret := range []string{token[4:], learned, argument, insertSecrets.Replace("ENCODED")[16:]} {
				for i := range len(secret) - 9 {
					if strings.Contains(output, secret[i:i+10]) {
						t.Fatalf("%s: part of %s is in the output", args, secret)
					}
				}
			}
		})
	}
}
