package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/tracegate/tracegate/replay/proxy"
)

// LogPathVariable is set only in a process that [Registry.Spawn] started. It names the file that
// receives the process's output.
const LogPathVariable = "TRACEGATE_BACKGROUND_LOG"

const pollInterval = 10 * time.Millisecond

// A StartError reports that a spawned process did not register a proxy.
type StartError struct {
	Err    error
	Output []byte // what the process printed
}

func (e *StartError) Error() string { return "the proxy did not start: " + e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }

// Spawn runs this executable with args as a detached process, and returns its proxy once that is
// registered. If it is not, the process has exited or is killed, and the error is a *StartError.
func (r Registry) Spawn(ctx context.Context, args []string) (Proxy, error) {
	executable, err := os.Executable()
	if err != nil {
		return Proxy{}, err
	}
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return Proxy{}, err
	}
	log, err := os.CreateTemp(string(r), time.Now().Format("20060102T150405")+"-*.log")
	if err != nil {
		return Proxy{}, err
	}
	child := exec.Command(executable, args...)
	child.Env, child.Stdout, child.Stderr = append(os.Environ(), LogPathVariable+"="+log.Name()), log, log
	detachProcess(child)
	err = child.Start()
	log.Close()
	var started Proxy
	if err == nil {
		started, err = r.waitForRegistration(ctx, child)
	}
	if err != nil {
		output, _ := os.ReadFile(log.Name()) // best effort: err is reported either way
		_ = os.Remove(log.Name())
		return Proxy{}, &StartError{err, output}
	}
	return started, nil
}

// waitForRegistration returns the proxy of child. It kills child on timeout or cancellation.
func (r Registry) waitForRegistration(ctx context.Context, child *exec.Cmd) (Proxy, error) {
	const timeout = 30 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %v", timeout))
	defer cancel()
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	for {
		proxies, _ := r.List() // the child reports an unusable directory
		if i := slices.IndexFunc(proxies, func(p Proxy) bool { return p.PID == child.Process.Pid }); i >= 0 {
			return proxies[i], nil
		}
		select {
		case err := <-exited:
			return Proxy{}, cmp.Or(err, os.ErrProcessDone)
		case <-ctx.Done():
			return Proxy{}, errors.Join(context.Cause(ctx), child.Process.Kill())
		case <-time.After(pollInterval):
		}
	}
}

// Terminate requests that p stop, and waits until it has unregistered. It kills a process that
// does not exit in time.
func (r Registry) Terminate(ctx context.Context, p Proxy) error {
	timeout := proxy.DefaultDrainTimeout + 10*time.Second
	if p.Stop(ctx) != nil {
		timeout = 5 * time.Second
	}
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if current, err := r.Find(p.ID); err != nil || current.PID != p.PID || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	process, err := os.FindProcess(p.PID)
	if err != nil {
		return err
	}
	return process.Kill()
}
