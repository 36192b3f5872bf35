package wire

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// maxBufferedEvents bounds memory use, since every event has a fixed overhead. It exceeds the
// number of tokens in any model's reply.
const maxBufferedEvents = 250_000

// RewriteStream copies the server-sent events in body to w, rewriting them. If w is an
// [http.Flusher], it is flushed before each read. On an error, the client has received the
// protocol's error event, and no undecided call.
func (f *Filter) RewriteStream(w io.Writer, body io.Reader) error {
	protocol := f.Request.Protocol
	f.writer = &streamWriter{w: w, heartbeat: protocol.encodeHeartbeat(), heartbeatInterval: f.HeartbeatInterval}
	err := f.rewriteOneStream(protocol.newRewriter(f), body)
	for err == nil {
		followUpBody := f.sendFollowUp()
		if followUpBody == nil {
			break
		}
		err = f.rewriteOneStream(f.rewriter.newFollowUpRewriter(), followUpBody)
		followUpBody.Close()
	}
	f.writer.setHeartbeat(false)
	if relayed, ok := errors.AsType[upstreamEventError](err); ok {
		f.writer.enqueue(relayed.event.String())
	} else if err != nil && !f.shouldPassThrough(err) {
		f.writer.enqueue(protocol.encodeErrorEvent("tracegate: " + err.Error()))
	} else {
		f.writer.enqueue(encodeEvents(f.deferredEnd))
	}
	f.writer.writePending()
	return cmp.Or(f.writer.err, err)
}

// An upstreamEventError carries the model server's own error event, which is forwarded to the
// client in place of a generated one.
type upstreamEventError struct{ event *event }

func (upstreamEventError) Error() string { return ErrUpstream.Error() }

func (upstreamEventError) Unwrap() error { return ErrUpstream }

// rewriteOneStream rewrites one upstream response, without follow-ups. Read errors after the
// protocol's final event are ignored.
func (f *Filter) rewriteOneStream(r responseRewriter, body io.Reader) error {
	f.beginResponse(r)
	events := eventReader{source: bufio.NewReader(flushingReader{body, f.writer})}
	for {
		e, err := events.readEvent()
		switch {
		case err == nil:
			err = f.handleEvent(e)
		case f.ended:
			return nil
		case errors.Is(err, io.EOF):
			err = r.handleEOF()
			if err == nil {
				f.finishReply()
				f.releaseBuffered()
				return nil
			}
		}
		if f.shouldPassThrough(err) {
			return cmp.Or(f.passThroughRest(e, &events), err)
		} else if err != nil {
			return err
		}
	}
}

func (f *Filter) shouldPassThrough(err error) bool {
	return f.PassUnreadable && errors.Is(err, ErrUnreadable)
}

// passThroughRest forwards the buffered events, unreadableEvent and the rest of the stream without
// inspection.
func (f *Filter) passThroughRest(unreadableEvent *event, events *eventReader) error {
	unreadableEvent.dropped = true
	f.releaseBuffered()
	f.writer.enqueue(unreadableEvent.raw + events.lineRemainder)
	_, err := io.Copy(f.writer, events.source)
	return err
}

// handleEvent buffers e, passes it to the rewriter, and releases the buffer unless a call is
// pending. Data after the protocol's final event is dropped.
func (f *Filter) handleEvent(e *event) error {
	f.buffered = append(f.buffered, e)
	if len(f.buffered) > maxBufferedEvents {
		return newUnreadableError(fmt.Sprintf("more than %d events are buffered for one call", maxBufferedEvents))
	}
	if f.ended {
		e.dropped = e.root.Exists()
	} else if err := f.rewriter.handleEvent(e); err != nil {
		return err
	} else if f.ended {
		f.finishReply()
	}
	if !f.ended && f.rewriter.isBuffering() {
		f.writer.setHeartbeat(true)
	} else {
		f.releaseBuffered()
	}
	return nil
}

func (f *Filter) releaseBuffered() {
	f.writer.setHeartbeat(false)
	for _, e := range f.buffered {
		f.sendEvent(e)
	}
	f.buffered = f.buffered[:0]
}

// sendEvent queues e and the events that follow it for the client. It defers the final events if a
// follow-up will be sent.
func (f *Filter) sendEvent(e *event) {
	if !e.dropped {
		if f.beforeSend != nil {
			f.beforeSend(e)
		}
		if len(f.deferredEnd) > 0 || e.startsEnd && f.willFollowUp() {
			f.deferredEnd = append(f.deferredEnd, e)
		} else {
			f.writer.enqueue(e.String())
		}
	}
	for _, next := range e.following {
		f.sendEvent(next)
	}
}
