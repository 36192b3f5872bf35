package corpus_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func TestTraces_ResolvesTheProfile(t *testing.T) {
	corpustest.Files{
		"a.json", corpustest.MakeATIF("x"), "b.json", corpustest.MakeATIF("x", `"extra":{"tracegate":{"profile":"coding"}}`), "c.json", corpustest.MakeChatRequest("x"),
		"t__1234567/agent/d.json", corpustest.MakeChatRequest("x"), "late.json", `{"notes":"` + strings.Repeat("x", 1<<17) + `",` + corpustest.MakeATIF("x")[1:],
	}.WriteAndChdir(t)
	var got []string
	corpustest.RequireNoError(t, corpus.Traces(t.Context(), corpustest.SelectPaths("."), func(origin corpus.Origin) corpus.Visitor[string] {
		visitor := corpustest.NewCommandVisitor(origin)
		visitor.Finish = func() string { return origin.Profile }
		return visitor
	}, func(file corpus.File[string]) error {
		got = append(got, file.Results...)
		return nil
	}))
	if diff := cmp.Diff([]string{"eval", "coding", "coding", "eval", "eval"}, got); diff != "" {
		t.Error(diff)
	}
}

// If cancellation does not interrupt the read, synctest reports a deadlock.
func TestTraces_CancellationInterruptsAnIdlePipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		idle, writer := io.Pipe()
		defer writer.Close()
		go func() {
			_, _ = io.WriteString(writer, "{") // returns once reading has begun
			cancel()
		}()
		options := corpustest.SelectPaths(corpus.Stdin)
		options.Stdin = idle
		err := corpus.Traces(ctx, options, corpustest.NewCommandVisitor, func(corpus.File[string]) error { return nil })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want %v", err, context.Canceled)
		}
	})
}
