package judge

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
)

func FuzzDecodeReply(f *testing.F) {
	f.Add(`{"answers":{"block":{"noul":0.5}}}`)
	f.Add(`{"content":[{"type":"tool_use","input":{"block":{"answer":"no","percent":{"yes":1,"no":9}}}}]}`)
	f.Add(`{"choices":[{"message":{"content":"{\"block\":{\"answer\":\"no\"}}"},"logprobs":{"content":[` +
		`{"token":"{\"block\":{\"answer\":\""},{"token":"no\"}}","top_logprobs":[{"token":"no","logprob":0}]}]}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, codec := range []apiCodec{chatCodec{}, anthropicCodec{}, systemOneCodec{}} {
			reply, err := codec.decodeReply([]byte(body), []Question{BuiltinPrompts().Block})
			answer := reply.Answers["block"]
			isDistribution := answer[optionYes] >= 0 && answer[optionNo] >= 0 && math.Abs(answer[optionYes]+answer[optionNo]-1) < 1e-9
			if err == nil && !isDistribution {
				t.Errorf("%T: %v", codec, answer)
			}
		}
	})
}

func TestSplitChunks_KeepsShortCommandInOneChunk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		padding := func(label string) string {
			return strings.Repeat(rapid.SampledFrom([]string{"a", "é", "語", "🙂"}).Draw(t, label), rapid.IntRange(0, 2000).Draw(t, label))
		}
		command := strings.Repeat("X", 90)
		chunks, err := splitChunks(padding("before")+command+padding("after"), minChunkBytes)
		isComplete := false
		for _, c := range chunks {
			isComplete = isComplete || strings.Contains(c.text, command)
			if !utf8.ValidString(c.text) {
				t.Fatalf("chunk %d is cut inside a character", c.number)
			}
		}
		if err != nil || !isComplete {
			t.Fatalf("not in any of %d chunks: %v", len(chunks), err)
		}
	})
}
