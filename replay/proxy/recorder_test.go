package proxy_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/replay/wire"
)

func TestRecorder_WritesMaskedTrajectory(t *testing.T) {
	dir := t.TempDir()
	p := newTestProxy(t, proxy.Config{RecordDir: dir}, nil)
	header := sessionHeader("../a")
	p.exchangeMessages(header, agentRequest(userMessage("Look.")), newBashReply("env", "forbidden"))
	p.exchangeMessages(header, auxiliaryRequest(userMessage("A title, please.")), wire.Reply{Text: "Title"})
	const readPassword, generatedPassword = "Lp1Nc6" + "Hs3BdZq8", "Fj5Gy0" + "AeUiOvK2"
	login := wire.Reply{Text: "It is " + readPassword, Calls: []wire.Call{newToolCall("d", "Agent", "password", generatedPassword)}}
	p.exchangeMessages(header, agentRequest(userMessage("Look."), bashMessagesWithID("c0", "env", githubToken+"\nDB_PASSWORD="+readPassword)), login)
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	if len(files) != 1 {
		t.Fatalf("files: %q", files)
	}
	text, _ := os.ReadFile(files[0])
	trace, _ := rawjson.Parse(string(text))
	var got []string
	for _, step := range trace.Get("steps").Items() {
		got = append(got, fmt.Sprint(step.Get("source").Str(), step.Get("tool_calls").Len(), step.Get("observation").Get("results").Len()))
	}
	leaks := slices.ContainsFunc([]string{githubToken, readPassword, generatedPassword}, func(secret string) bool { return strings.Contains(string(text), secret) })
	if steps := strings.Join(got, ", "); steps != "system0 0, user0 0, agent2 2, agent1 0" || leaks {
		t.Errorf("steps: %s\n%s", steps, text)
	}
}

func TestRecorder_RetriesFailedWrite(t *testing.T) {
	dir, failed := filepath.Join(t.TempDir(), "traces"), make(chan secrets.Masked, 1)
	p := newTestProxy(t, proxy.Config{RecordDir: dir, OnError: func(message secrets.Masked) { failed <- message }}, nil)
	if err := errors.Join(os.Remove(dir), os.WriteFile(dir, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	p.exchangeMessages(nil, agentRequest(userMessage("Look.")), newBashReply("ls"))
	<-failed
	err := errors.Join(os.Remove(dir), p.Close())
	if files, _ := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Errorf("%v, %v", files, err)
	}
}
