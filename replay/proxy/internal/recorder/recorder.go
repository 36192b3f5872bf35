// Package recorder writes each of the proxy's sessions to an ATIF file, with secrets masked.
package recorder

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/replay/proxy/internal/masking"
	"github.com/tracegate/tracegate/replay/wire"
)

// flushDelay batches the changes to a recording, because each write replaces the whole file.
const flushDelay = time.Second

// Config configures a Recorder. Dir, Masker and OnError are required.
type Config struct {
	Dir     string
	Profile string // the gate's profile, which is stored in each file
	Masker  *masking.LearningMasker
	// OnError is called when a background write fails. The write is retried with the next one.
	OnError func(error)
}

// A Recorder updates recordings and writes them in the background. It is safe for concurrent use.
// The methods of a nil Recorder do nothing.
type Recorder struct {
	config  Config
	flushMu sync.Mutex // serializes Flush

	mu             sync.Mutex // guards dirty and flushScheduled
	dirty          map[*Recording]bool
	flushScheduled bool
}

// A Recording is the trajectory of one session. It has each reply as the model sent it, and the
// notice as the result of a refused call. The zero value is an empty recording.
type Recording struct {
	discarded atomic.Bool

	mu           sync.Mutex
	path         string
	builder      atif.Builder
	stream       *atif.Stream // nil until the first request
	conversation messages.Conversation
	// hasGeneratedIDs is set if calls in the latest reply had no ids. The harness then generates
	// its own, which differ from those in the recording.
	hasGeneratedIDs bool
}

// Discard prevents further writes of r.
func (r *Recording) Discard() { r.discarded.Store(true) }

// A Request is the part of one client request that is recorded.
type Request struct {
	SessionID, UserAgent string
	// AllMessages is read only for the first request of a recording, and NewMessages for the others.
	AllMessages iter.Seq[messages.Message]
	NewMessages []messages.Message
}

// New creates config.Dir, accessible only to its owner, and returns a Recorder that writes to it.
func New(config Config) (*Recorder, error) {
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating the recording directory: %w", err)
	}
	return &Recorder{config: config, dirty: map[*Recording]bool{}}, nil
}

// AddRequest appends the messages of request to recording. After the first request it skips the
// agent's messages, which [Recorder.AddReply] has already added.
func (r *Recorder) AddRequest(recording *Recording, request Request) {
	if r == nil {
		return
	}
	recording.mu.Lock()
	defer recording.mu.Unlock()
	if recording.stream == nil {
		r.startRecording(recording, request)
		for message := range request.AllMessages {
			r.addMessage(recording, message)
		}
	} else {
		for _, message := range request.NewMessages {
			if message.Speaker != atif.Agent {
				r.addMessage(recording, message)
			}
		}
	}
	r.scheduleFlush(recording)
}

// AddReply appends reply to recording, which must already have a request.
func (r *Recorder) AddReply(recording *Recording, reply wire.Reply) {
	if r == nil {
		return
	}
	message := messages.Message{
		Speaker: atif.Agent, Model: reply.Model, Reasoning: reply.Reasoning, Content: atif.Text(reply.Text), Usage: reply.Usage,
	}
	for _, call := range reply.Calls {
		call.ID = cmp.Or(call.ID, "call_"+strings.ToLower(rand.Text()))
		message.Calls = append(message.Calls, call.Call)
		if call.IsRefused() {
			message.Results = append(message.Results, atif.Reply{CallID: call.ID, Content: atif.Text(call.Notice), Failed: true})
		}
	}
	recording.mu.Lock()
	defer recording.mu.Unlock()
	recording.hasGeneratedIDs = false
	r.addMessage(recording, message)
	recording.hasGeneratedIDs = slices.ContainsFunc(reply.Calls, func(call wire.Call) bool { return call.ID == "" })
	// The output of a call in text arrives as the next message in the user's role.
	recording.conversation.AwaitingOutput = slices.ContainsFunc(reply.Calls, func(call wire.Call) bool { return call.InText && !call.IsRefused() })
	r.scheduleFlush(recording)
}

// Flush writes each changed recording atomically. One that fails is retried by the next Flush.
func (r *Recorder) Flush() (err error) {
	if r == nil {
		return nil
	}
	r.flushMu.Lock()
	defer r.flushMu.Unlock()
	r.mu.Lock()
	dirty := slices.Collect(maps.Keys(r.dirty))
	clear(r.dirty)
	r.flushScheduled = false
	r.mu.Unlock()
	for _, recording := range dirty {
		if recording.discarded.Load() {
			continue
		}
		recording.mu.Lock()
		trajectory := recording.builder.Trajectory()
		recording.mu.Unlock()
		if writeErr := atomicfile.Write(recording.path, 0o600, trajectory.Write); writeErr != nil {
			err = errors.Join(err, writeErr)
			r.mu.Lock()
			r.dirty[recording] = true
			r.mu.Unlock()
		}
	}
	return err
}

// startRecording chooses the path of recording and starts its trace. The caller must hold recording.mu.
func (r *Recorder) startRecording(recording *Recording, request Request) {
	// Without the copy, the recording would keep whole request bodies in memory.
	mask := func(text string) string { return strings.Clone(r.config.Masker.Mask(text).String()) }
	recording.path = filepath.Join(r.config.Dir, newFileName(mask(request.SessionID)))
	recording.builder = atif.Builder{Profile: r.config.Profile, Mask: mask}
	recording.stream = atif.NewStream(recording.builder.Observe)
	product, _, _ := strings.Cut(request.UserAgent, " ")
	agent, version, _ := strings.Cut(product, "/")
	recording.stream.Start(atif.Trace{SessionID: request.SessionID, Agent: agent, AgentVersion: version})
}

// newFileName returns TIME-ID-RANDOM.json, where ID is sessionID cut to 80 characters, with "-" for
// each character other than an ASCII letter or digit.
func newFileName(sessionID string) string {
	safeID := strings.Map(func(char rune) rune {
		if char < unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char)) {
			return char
		}
		return '-'
	}, sessionID)
	return fmt.Sprintf("%s-%.80s-%s.json", time.Now().UTC().Format("20060102T150405"), safeID, strings.ToLower(rand.Text()[:4]))
}

// addMessage appends message with the current time. The caller must hold recording.mu.
func (r *Recorder) addMessage(recording *Recording, message messages.Message) {
	for _, call := range message.Calls {
		r.config.Masker.LearnFromArguments(call.Arguments)
	}
	message.Timestamp = time.Now().UTC().Format(time.RFC3339)
	if recording.hasGeneratedIDs {
		message.Results = slices.Clone(message.Results)
		for i := range message.Results {
			message.Results[i].CallID = ""
		}
	}
	recording.conversation.Add(recording.stream, message)
}

// scheduleFlush marks recording as changed, and ensures that Flush runs within flushDelay.
func (r *Recorder) scheduleFlush(recording *Recording) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.flushScheduled {
		r.flushScheduled = true
		time.AfterFunc(flushDelay, func() {
			if err := r.Flush(); err != nil {
				r.config.OnError(err)
			}
		})
	}
	r.dirty[recording] = true
}
