package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
)

// init turns the test binary into a fake harness when its first argument starts with "agent-".
func init() {
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], "agent-") {
		return
	}
	if err := runFakeAgent(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
	os.Exit(0)
}

// runFakeAgent performs one action of the fake harness.
func runFakeAgent(action string, args []string) error {
	switch action {
	case "agent-env":
		fmt.Println(strings.Join(os.Environ(), "\n"))
		return nil
	case "agent-awaits-proxy":
		return waitForFirstProxy(func(daemon.Proxy) bool { return true })
	case "agent-awaits-ask":
		return waitForFirstProxy(func(p daemon.Proxy) bool {
			asks, _ := p.ListPendingCalls(context.Background())
			return len(asks) > 0
		})
	case "agent-terminates-proxy":
		p, err := findFirstProxy()
		if err != nil {
			return err
		}
		process, err := os.FindProcess(p.PID)
		if err != nil {
			return err
		}
		return process.Signal(syscall.SIGTERM)
	case "agent-posts":
		return postRequest(args[0], args[1:])
	}
	return fmt.Errorf("no action %s", action)
}

func findFirstProxy() (daemon.Proxy, error) {
	return daemon.Registry(filepath.Join(os.Getenv("TRACEGATE_HOME"), "run")).Find(1)
}

func waitForFirstProxy(condition func(daemon.Proxy) bool) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if p, err := findFirstProxy(); err == nil && condition(p) {
			return nil
		}
	}
	return os.ErrDeadlineExceeded
}

// postRequest sends file to the proxy and prints the response. Each header is NAME=FILE.
func postRequest(file string, headers []string) error {
	body, err := os.Open(file)
	if err != nil {
		return err
	}
	p, _ := findFirstProxy()
	request, err := http.NewRequest(http.MethodPost, cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), p.URL)+"/v1/messages", body)
	if err != nil {
		return err
	}
	for _, header := range headers {
		name, file, _ := strings.Cut(header, "=")
		value, _ := os.ReadFile(file)
		request.Header.Set(name, strings.TrimSpace(string(value)))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	fmt.Println(response.Status)
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}
