package wire

import (
	"io"
	"net/http"
	"sync"
	"time"
)

// A streamWriter batches events, so that those read together are sent in one write, and sends
// heartbeats while events are buffered. It retains the first write error.
type streamWriter struct {
	heartbeat         string
	heartbeatInterval time.Duration

	mu               sync.Mutex
	w                io.Writer
	pending          []byte
	err              error
	timer            *time.Timer
	heartbeatEnabled bool
}

func (s *streamWriter) enqueue(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, text...)
}

// Write queues p until the next flush. It never fails.
func (s *streamWriter) Write(p []byte) (int, error) {
	s.enqueue(string(p))
	return len(p), nil
}

func (s *streamWriter) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flushLocked()
	return s.err
}

func (s *streamWriter) flushLocked() {
	if flusher, ok := s.w.(http.Flusher); ok && len(s.pending) > 0 {
		defer flusher.Flush()
	}
	s.writePending()
}

// writePending writes the queued bytes without flushing, so that the last events can share a packet
// with the end of the response.
func (s *streamWriter) writePending() {
	if len(s.pending) > 0 && s.err == nil {
		_, s.err = s.w.Write(s.pending)
	}
	s.pending = s.pending[:0]
}

// setHeartbeat starts or stops the heartbeat. No heartbeat is written after a call that stops it
// returns.
func (s *streamWriter) setHeartbeat(enabled bool) {
	if enabled == s.heartbeatEnabled || s.heartbeatInterval <= 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heartbeatEnabled = enabled
	switch {
	case !enabled:
		s.timer.Stop()
	case s.timer == nil:
		s.timer = time.AfterFunc(s.heartbeatInterval, s.sendHeartbeat)
	default:
		s.timer.Reset(s.heartbeatInterval)
	}
}

func (s *streamWriter) sendHeartbeat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heartbeatEnabled && s.err == nil {
		s.pending = append(s.pending, s.heartbeat...)
		s.flushLocked()
		s.timer.Reset(s.heartbeatInterval)
	}
}

// A flushingReader flushes writer before each read from source, which may block.
type flushingReader struct {
	source io.Reader
	writer *streamWriter
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.writer.flush(); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}
