package httpretry_test

import (
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracegate/tracegate/hub/httpretry"
)

func TestParseRetryAfter(t *testing.T) {
	for _, test := range []struct {
		name, retryAfter, retryAfterMS string
		want                           time.Duration
		wantOK                         bool
	}{
		{"absent", "", "", 0, false},
		{"seconds", "3", "", 3 * time.Second, true},
		{"zero", "0", "", 0, true},
		{"fraction", "0.25", "", 250 * time.Millisecond, true},
		{"milliseconds take precedence", "3", "20", 20 * time.Millisecond, true},
		{"invalid milliseconds are ignored", "3", "soon", 3 * time.Second, true},
		{"future date", "Sat, 01 Jan 2000 00:01:00 GMT", "", time.Minute, true},
		{"past date", "Fri, 31 Dec 1999 00:00:00 GMT", "", 0, true},
		{"overflow", "1e30", "", math.MaxInt64, true},
		{"negative", "-1", "", 0, false},
		{"NaN", "NaN", "", 0, false},
		{"text", "soon", "", 0, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			// The fake clock starts at 2000-01-01T00:00:00Z.
			synctest.Test(t, func(t *testing.T) {
				header := http.Header{"Retry-After": {test.retryAfter}, "Retry-After-Ms": {test.retryAfterMS}}
				if got, ok := httpretry.ParseRetryAfter(header); got != test.want || ok != test.wantOK {
					t.Errorf("got %v, %v; want %v, %v", got, ok, test.want, test.wantOK)
				}
			})
		})
	}
}
