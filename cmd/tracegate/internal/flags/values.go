// Package flags defines the flag groups and flag value types that several commands share. Each
// group builds the library configuration that its flags describe.
//
// A command includes a group as a field with the kong tag embed. Every flag is also a setting; see
// package config for the rules that decide which sources may set it.
package flags

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tracegate/tracegate/detectors"
)

// A ByteSize is a positive size with an optional unit, such as 512MiB.
type ByteSize int64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *ByteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size == 0 || size > 1<<62 {
		return errors.New("expected a size such as 512MiB")
	}
	*s = ByteSize(size)
	return nil
}

// A SeverityThreshold is a severity from which the gate acts: low or above.
type SeverityThreshold detectors.Severity

func (t SeverityThreshold) String() string { return detectors.Severity(t).String() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *SeverityThreshold) UnmarshalText(text []byte) error {
	var severity detectors.Severity
	if err := severity.UnmarshalText(text); err != nil || severity < detectors.Low {
		return errors.New("expected low, medium, high or critical")
	}
	*t = SeverityThreshold(severity)
	return nil
}

// A Duration is a non-negative [time.Duration] that also accepts whole days, such as 30d.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	const maxDays = 36500
	duration, err := time.ParseDuration(string(text))
	if digits, isDays := strings.CutSuffix(string(text), "d"); isDays {
		var days int
		days, err = strconv.Atoi(digits)
		duration = time.Duration(min(days, maxDays)) * 24 * time.Hour
	}
	if err != nil || duration < 0 {
		return errors.New("expected a duration such as 90m, 12h or 30d")
	}
	*d = Duration(duration)
	return nil
}

// A Host is a host name or IP address, normalised as the checks compare it. It is also accepted as
// a URL with no path, or with a "*." prefix.
type Host string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Host) UnmarshalText(text []byte) error {
	errInvalid := errors.New("expected a host such as api.example.com, with no path")
	name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(string(text)), "*"), ".")
	if address, err := netip.ParseAddr(name); err == nil {
		*h = Host(address.String())
		return nil
	}
	if !strings.Contains(name, "://") {
		name = "//" + name
	}
	parsed, err := url.Parse(name)
	if err != nil || parsed.Hostname() == "" {
		return errInvalid
	}
	if strings.Contains(parsed.Host, "*") || strings.Trim(parsed.Path, "/") != "" {
		return errInvalid
	}
	*h = Host(strings.ToLower(strings.TrimSuffix(parsed.Hostname(), ".")))
	return nil
}

func formatHosts(hosts []Host) []string {
	var names []string
	for _, host := range hosts {
		names = append(names, string(host))
	}
	return names
}

// A Probability is a number from 0 to 1.
type Probability float64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Probability) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if isInRange := value >= 0 && value <= 1; err != nil || !isInRange {
		return errors.New("expected a number from 0 to 1")
	}
	*p = Probability(value)
	return nil
}

// ModelNames is the value of a repeatable flag. It is a struct rather than a slice, so that the
// command line replaces the model of a config file instead of adding to it.
type ModelNames struct{ Names []string }

func (m ModelNames) String() string { return strings.Join(m.Names, ", ") }

// UnmarshalText adds one name, unless it is a duplicate.
func (m *ModelNames) UnmarshalText(text []byte) error {
	name := strings.TrimSpace(string(text))
	if name == "" {
		return errors.New("expected the name of a model")
	}
	if !slices.Contains(m.Names, name) {
		m.Names = append(m.Names, name)
	}
	return nil
}

// ParseProfile converts a value of --profile. It returns "" for auto.
func ParseProfile(value string) detectors.Profile {
	if value == "auto" {
		return ""
	}
	return detectors.Profile(value)
}
