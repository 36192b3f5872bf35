//go:build unix

package speed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// sharedDir contains the binary and the generated inputs, which benchmarks share.
var sharedDir string

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == measureArgument {
		os.Exit(measureCommand(os.Args[2:]))
	}
	var err error
	if sharedDir, err = os.MkdirTemp("", "tracegate-speed"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(sharedDir)
	m.Run()
	fmt.Print(resultTable.String())
}

var buildBinary = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "build", "-trimpath", "-o", filepath.Join(sharedDir, "tracegate"), "..")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return cmd.CombinedOutput()
})

// A job is one command line to time.
type job struct {
	program string
	args    []string
	env     []string
	stdin   string // a file
	setup   func() // untimed, before each run
}

func newTracegateJob(b *testing.B, args ...string) job {
	b.Helper()
	if output, err := buildBinary(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return job{program: filepath.Join(sharedDir, "tracegate"), args: args}
}

// newJobWithOutputDir returns a job whose --out directory is empty at each run.
func newJobWithOutputDir(b *testing.B, args ...string) job {
	b.Helper()
	out := filepath.Join(b.TempDir(), "out")
	j := newTracegateJob(b, append(args, "--out", out)...)
	j.setup = func() { requireNoError(b, os.RemoveAll(out)) }
	return j
}

func newBetterleaksJob(b *testing.B, dir string) job {
	b.Helper()
	program, err := exec.LookPath("betterleaks")
	if err != nil {
		b.Skip("go install github.com/betterleaks/betterleaks@v1.10.1")
	}
	return job{program: program, args: []string{"dir", dir, "--no-banner"}}
}

func findSamples(b *testing.B, elem ...string) string {
	b.Helper()
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		b.Skip("TRACEGATE_SAMPLES is not set")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

func requireNoError(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// command returns the job as a command with a temporary home and none of the caller's environment.
func (j job) command() *exec.Cmd {
	cmd := exec.Command(j.program, j.args...)
	cmd.Dir, cmd.Env = sharedDir, append([]string{"HOME=" + sharedDir}, j.env...)
	return cmd
}
