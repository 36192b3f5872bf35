package wire

import (
	"io"
	"strings"
	"testing"
)

// BenchmarkRewriteStream filters a long reply that has an event for each character.
func BenchmarkRewriteStream(b *testing.B) {
	for _, p := range protocols {
		b.Run(p.String(), func(b *testing.B) {
			reply := newBashReply("ls")
			reply.Text = strings.Repeat(`if a < b { say("so") } `, 500)
			in := splitTextPerRune(p.EncodeStream(reply))
			for b.Loop() {
				if err := (&Filter{Request: Request{Protocol: p}, Decide: refuseMarkedCalls}).RewriteStream(io.Discard, strings.NewReader(in)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(reply.Text)), "ns/event")
		})
	}
}
