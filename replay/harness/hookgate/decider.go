// Package hookgate decides the tool call that a hook receives. A hook is a new process for every
// call, so the package rebuilds the gate's session from the harness's transcript, and saves
// checkpoints so that the next process reads only the new records.
package hookgate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/harness/hook"
)

// A Decider decides hook calls, with the history in the harness's transcript.
type Decider struct {
	Gate *gate.Gate
	// CheckpointDir is the directory for the checkpoint and recent-call files.
	CheckpointDir string
}

// Decide returns the gate's decision on call. It fails if the transcript exists and cannot be read.
// Without a transcript, as in an unsaved session, the call is judged alone and nothing counts as
// requested by the user.
func (d *Decider) Decide(ctx context.Context, call *hook.Call) (gate.Decision, error) {
	pending := &pendingCall{call: call, loggedIDs: map[string]bool{}}
	session, err := d.waitForSession(ctx, pending)
	if err != nil {
		return gate.Decision{}, err
	}
	stream := atif.NewStream(session.Observe)
	stream.Step(atif.Turn{Speaker: atif.Agent, Dir: call.Dir, Model: call.Model})
	if !call.TranscriptLags || call.TranscriptPath == "" {
		return session.Decide(ctx, &call.ToolCall), nil
	}
	recent := d.loadRecentCalls(call)
	if !pending.loggedIDs[call.ToolCall.ID] {
		recent.emitUnlogged(stream, pending.loggedIDs)
		// Those calls may have changed the session's working directory; the harness's value wins.
		stream.Step(atif.Turn{Speaker: atif.Agent, Dir: call.Dir})
	}
	decision := session.Decide(ctx, &call.ToolCall)
	if mayRun := decision.Verdict != gate.Block || decision.LogOnly; mayRun {
		recent.appendCall(call.ToolCall.ID, &decision)
	}
	return decision, nil
}

// A pendingCall is the call that is being decided.
type pendingCall struct {
	call      *hook.Call
	loggedIDs map[string]bool // the ids of the calls in the transcript records read so far
}

// waitForSession is loadSession with retries while a lagging transcript is being written, because
// its format is not recognizable before its first message.
func (d *Decider) waitForSession(ctx context.Context, pending *pendingCall) (*gate.Session, error) {
	const pollInterval = 10 * time.Millisecond
	call := pending.call
	for {
		session, err := d.loadSession(ctx, pending, []string{call.TranscriptPath, findSubagentTranscript(call)})
		if err == nil || ctx.Err() != nil {
			return session, err
		}
		if !call.TranscriptLags || !isRecentlyModified(call.TranscriptPath) {
			return nil, err
		}
		time.Sleep(pollInterval)
	}
}

func isRecentlyModified(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < time.Second
}

// findSubagentTranscript returns the path at which Claude Code writes the calling subagent's
// transcript, or "" if call has no valid SubagentID.
func findSubagentTranscript(call *hook.Call) string {
	if call.SubagentID == "" || strings.ContainsAny(call.SubagentID, `/\`) {
		return ""
	}
	return filepath.Join(strings.TrimSuffix(call.TranscriptPath, ".jsonl"), "subagents", "agent-"+call.SubagentID+".jsonl")
}

func isMissingOrEmpty(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return info.Mode().IsRegular() && info.Size() == 0
}

// loadSession returns a session that has observed the transcripts at paths, up to the pending call.
// Each transcript continues the previous one, as a subagent inherits its parent's history.
func (d *Decider) loadSession(ctx context.Context, pending *pendingCall, paths []string) (*gate.Session, error) {
	conversation := gate.Conversation{ID: pending.call.SessionID}
	paths = slices.DeleteFunc(paths, isMissingOrEmpty)
	if len(paths) == 0 {
		return d.Gate.NewSession(conversation), nil
	}
	path, parentPaths := paths[len(paths)-1], paths[:len(paths)-1]
	transcript, err := openTranscript(path)
	if err != nil {
		return nil, wrapTranscriptError(path, err)
	}
	defer transcript.file.Close()
	checkpoint := d.newCheckpoint(path)
	if transcript.size >= checkpointIntervalBytes {
		// Parallel calls start their hooks together. With the lock, only the first reads the transcript.
		defer checkpoint.lock(ctx)()
	}
	if session, position := checkpoint.load(conversation); session != nil {
		if err := transcript.advanceSession(session, position, pending, checkpoint); !errors.Is(err, logs.ErrRewritten) {
			return session, wrapTranscriptError(path, err)
		}
	}
	session, err := d.loadSession(ctx, pending, parentPaths)
	if err != nil {
		return nil, err
	}
	return session, wrapTranscriptError(path, transcript.advanceSession(session, logs.Position{}, pending, checkpoint))
}

// wrapTranscriptError prefixes err with the transcript's path. It returns nil if err is nil.
func wrapTranscriptError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the transcript %s: %w", path, err)
}
