package stats_test

import (
	"fmt"
	"testing"

	"github.com/tracegate/tracegate/corpus/stats"
)

func TestNewProportion_HasWilsonInterval(t *testing.T) {
	for _, test := range []struct {
		count, total int
		expected     string
	}{
		{0, 20, "0.0000 in [0.0000, 0.1611]"},
		{1, 29, "0.0345 in [0.0061, 0.1718]"},
		{81, 263, "0.3080 in [0.2553, 0.3662]"},
		{20, 20, "1.0000 in [0.8389, 1.0000]"},
	} {
		t.Run(fmt.Sprintf("%d of %d", test.count, test.total), func(t *testing.T) {
			p := stats.NewProportion(test.count, test.total)
			if actual := fmt.Sprintf("%.4f in [%.4f, %.4f]", *p.Value, p.Interval.Low, p.Interval.High); actual != test.expected {
				t.Errorf("got %s, expected %s", actual, test.expected)
			}
		})
	}
}

func TestNewProportion_IsUndefinedWithoutTrials(t *testing.T) {
	if p := stats.NewProportion(0, 0); p.Value != nil || p.Interval != nil {
		t.Errorf("got %+v, expected no value and no interval", p)
	}
}
