package judge_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/tracegate/tracegate/replay/judge"
)

// startLlamaServer serves a model with random weights, and returns its URL.
func startLlamaServer(t *testing.T) string {
	t.Helper()
	python, program := os.Getenv("TRACEGATE_TEST_PYTHON"), os.Getenv("TRACEGATE_TEST_LLAMA_SERVER")
	if python == "" || program == "" {
		t.Skip("set TRACEGATE_TEST_LLAMA_SERVER, and TRACEGATE_TEST_PYTHON to a Python with gguf")
	}
	model := filepath.Join(t.TempDir(), "tiny.gguf")
	if out, err := exec.Command(python, "testdata/tiny_model.py", model).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	url, port := "http://"+listener.Addr().String(), fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()
	server := exec.CommandContext(t.Context(), program, "-m", model, "--host", "127.0.0.1", "--port", port, "--threads", "1", "--offline")
	server.Env = []string{"HOME=" + t.TempDir()}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for range 300 {
		if response, err := http.Get(url + "/health"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return url
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("llama-server did not start")
	return ""
}

// This tests only the wire format: the model's answers are random.
func TestChatAPI_AgainstLlamaServer(t *testing.T) {
	service, err := judge.Resolve(judge.Service{URL: startLlamaServer(t)}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	signals, usage, err := judge.New(judge.Config{Service: service, Timeout: time.Minute}).Assess(t.Context(), newShellInput("ls"))
	t.Logf("%+v, %+v", signals, usage)
	if err != nil || usage.OutputTokens == 0 || usage.Model == "" {
		t.Fatal(err)
	}
	// The model spreads its probability mass evenly over five words, and states equal percentages. The
	// three risk options have enough mass for log-probabilities to be used; yes and no do not.
	if signals.Safe == signals.Destructive || signals.Injection != 0.5 || usage.Source != judge.SourceStated {
		t.Error("want risk from log-probabilities and injection from stated percentages")
	}
}
