package render

import (
	"os"
)

// A StagedProgress shows one progress bar for each stage of an operation, in sequence.
type StagedProgress struct {
	Out *os.File

	bar         *Progress
	stage       string
	done, total int64
}

// Update sets the progress of stage. A new stage or total starts a new bar, which shows byte sizes
// if inBytes is set.
func (s *StagedProgress) Update(stage string, inBytes bool, done, total int64) {
	if stage != s.stage || total != s.total {
		s.Close()
		s.bar, s.stage, s.done, s.total = NewProgress(s.Out, stage, func() int64 { return total }), stage, 0, total
		if inBytes {
			s.bar.ShowBytes()
		}
	}
	s.bar.Add(done - s.done)
	s.done = done
}

// Close erases the current bar.
func (s *StagedProgress) Close() {
	if s.bar != nil {
		s.bar.Close()
	}
}
