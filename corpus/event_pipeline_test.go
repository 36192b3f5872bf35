package corpus

import (
	"testing"

	"github.com/tracegate/tracegate/atif"
)

func produceCalls(sink func(*atif.Event)) {
	stream, call := atif.NewStream(sink), atif.Call{}
	for line := 1; line <= 5000; line++ {
		stream.Step(atif.Turn{Speaker: atif.Agent})
		call.Line = line // log readers reuse their Call
		stream.Call(&call)
	}
}

func TestEventPipeline_PreservesOrderAndContent(t *testing.T) {
	callCount := 0
	runEventPipeline(produceCalls, func(e *atif.Event) {
		if e.Kind == atif.ToolCall && e.Call.Line == callCount+1 {
			callCount++
		}
	})
	if callCount != 5000 {
		t.Errorf("%d calls arrived in order, want 5000", callCount)
	}
}

func TestEventPipeline_PropagatesAPanic(t *testing.T) {
	defer func() {
		if recover() != "consumer panic" {
			t.Error("the panic was not propagated")
		}
	}()
	runEventPipeline(produceCalls, func(*atif.Event) { panic("consumer panic") })
}
