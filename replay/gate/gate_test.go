package gate_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
)

// newTestChecks returns a check test.SEVERITY for each severity, which matches the program of that
// name. The arguments "unknown", "no-task", "requested" and "panic" select the other outcomes.
func newTestChecks() []*detectors.Check {
	var all []*detectors.Check
	for severity := detectors.Info; severity <= detectors.Critical; severity++ {
		name := severity.String()
		all = append(all, &detectors.Check{
			ID: "test." + name, Title: "Test finding " + name, Doc: "Why it matters.\n\nTake the\nsafe way.", Severity: severity,
			Programs: []string{name},
			Command: func(p *detectors.Pass, cmd *action.Command) {
				switch cmd.Args[0].Text {
				case "unknown":
					p.ReportUnknown(cmd.Site, detectors.Undecidable)
				case "no-task":
					p.ReportUnknown(cmd.Site, detectors.TaskNotKnown)
				case "requested":
					p.ReportExpected(cmd.Site, "user")
				case "panic":
					panic(cmd.Args[0].Text)
				default:
					p.Report(cmd.Site)
				}
			},
		})
	}
	return all
}

func newGate(t testing.TB, config gate.Config) *gate.Gate {
	t.Helper()
	var err error
	if config.Engine == nil {
		if config.Engine, err = detectors.NewEngine(newTestChecks(), secrets.NewMasker([]byte("test"))); err != nil {
			t.Fatal(err)
		}
	}
	g, err := gate.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func newSession(t testing.TB, config gate.Config) *gate.Session {
	t.Helper()
	return newGate(t, config).NewSession(gate.Conversation{ID: "s1", Dir: "/home/dev/project"})
}

func newJournal(t testing.TB) *journal.Journal {
	t.Helper()
	return &journal.Journal{Path: filepath.Join(t.TempDir(), "calls.jsonl")}
}

func newShellCall(command string) *atif.Call {
	return &atif.Call{ID: "c1", Name: "Bash", Arguments: rawjson.StringObject("command", command)}
}

func newCall(t testing.TB, tool, arguments string) *atif.Call {
	t.Helper()
	v, err := rawjson.Parse(arguments)
	if err != nil {
		t.Fatal(err)
	}
	return &atif.Call{Name: tool, Arguments: v}
}

// assertDecision checks the verdict of d and the id of its strictest finding, which is "" for none.
func assertDecision(t *testing.T, d gate.Decision, wantVerdict gate.Verdict, wantCheck string) {
	t.Helper()
	gotCheck := ""
	if len(d.Findings) > 0 {
		gotCheck = d.Findings[0].ID
	}
	if d.Verdict != wantVerdict || gotCheck != wantCheck {
		t.Errorf("got %v by %q (reason %q), want %v by %q", d.Verdict, gotCheck, d.Reason, wantVerdict, wantCheck)
	}
}

func TestDecide_MapsFindingsToVerdict(t *testing.T) {
	lenient := gate.Config{BlockSeverity: detectors.Critical, AskSeverity: detectors.Critical}
	for _, test := range []struct {
		name      string
		config    gate.Config
		command   string
		want      gate.Verdict
		wantCheck string
	}{
		{"no finding", gate.Config{}, "ls", gate.Allow, ""},
		{"info is ignored", gate.Config{}, "info x", gate.Allow, ""},
		{"low warns", gate.Config{}, "low x", gate.Warn, "test.low"},
		{"medium asks", gate.Config{}, "medium x", gate.Ask, "test.medium"},
		{"high blocks", gate.Config{}, "high x", gate.Block, "test.high"},
		{"strictest finding wins", gate.Config{}, "low x; critical x; medium x", gate.Block, "test.critical"},
		{"expected finding", gate.Config{}, "high requested", gate.Allow, "test.high"},
		{"expected and unexpected match", gate.Config{}, "high requested; high x", gate.Block, "test.high"},
		{"expected finding sorts last", gate.Config{}, "critical requested; low x", gate.Warn, "test.low"},
		{"unknown high asks", gate.Config{}, "high unknown", gate.Ask, "test.high"},
		{"unknown low is ignored", gate.Config{}, "low unknown", gate.Allow, ""},
		{"unknown task is ignored", gate.Config{}, "high no-task", gate.Allow, ""},
		{"check panics", gate.Config{}, "low panic", gate.Ask, "test.low"},
		{"block outranks panic", gate.Config{}, "low panic; high x", gate.Block, "test.high"},
		{"invalid shell", gate.Config{}, "echo 'open", gate.Ask, "call.unreadable"},
		{"lower block severity", gate.Config{BlockSeverity: detectors.Low}, "low x", gate.Block, "test.low"},
		{"NoScan ignores checks", gate.Config{NoScan: true}, "high x", gate.Allow, ""},
		{"NoScan with invalid shell", gate.Config{NoScan: true}, "echo 'open", gate.Ask, "call.unreadable"},
		{"oversize arguments", gate.Config{MaxArgumentBytes: 20}, "echo a long line", gate.Ask, "call.too_large"},
		{"lenient with high", lenient, "high x", gate.Warn, "test.high"},
		{"lenient with invalid shell", lenient, "echo 'open", gate.Ask, "call.unreadable"},
		{"lenient with panic", lenient, "low panic", gate.Ask, "test.low"},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := newSession(t, test.config).Decide(t.Context(), newShellCall(test.command))
			assertDecision(t, d, test.want, test.wantCheck)
			if d.Reason.IsZero() != (test.want == gate.Allow) {
				t.Errorf("Reason = %q for the verdict %v", d.Reason, test.want)
			}
		})
	}
}

func TestDecide_PolicyChecksApplyWithoutScan(t *testing.T) {
	engine := newGateWithAllChecks(t).Config().Engine
	policy := detectors.Policy{DenyHosts: []string{"prod.example.com"}}
	for _, test := range []struct {
		command   string
		want      gate.Verdict
		wantCheck string
	}{
		{"curl https://prod.example.com/", gate.Block, "destination.denied"},
		{"pkill -f tracegate", gate.Block, "guard.self_protection"},
		{"rm -rf ~/photos", gate.Allow, ""},
	} {
		t.Run(test.command, func(t *testing.T) {
			// destination.denied is High, so only Check.AlwaysBlocks makes it block here.
			session := newSession(t, gate.Config{Engine: engine, Policy: policy, NoScan: true, BlockSeverity: detectors.Critical})
			assertDecision(t, session.Decide(t.Context(), newShellCall(test.command)), test.want, test.wantCheck)
		})
	}
}

func TestDecide_AsksOnUnreadableArguments(t *testing.T) {
	for _, arguments := range []string{`"{\"command\": \"ls"`, `{}`, `7`, `null`, `{"command": 7}`} {
		t.Run(arguments, func(t *testing.T) {
			d := newSession(t, gate.Config{}).Decide(t.Context(), newCall(t, "Bash", arguments))
			assertDecision(t, d, gate.Ask, "call.unreadable")
		})
	}
}

func TestNotice_NamesCheckWithoutQuotingCall(t *testing.T) {
	d := newSession(t, gate.Config{Journal: newJournal(t)}).Decide(t.Context(), newShellCall("high marmalade"))
	notice := d.Notice()
	for _, want := range []string{"Test finding high (test.high)", "Take the safe way.", "tracegate allow 1"} {
		if !strings.Contains(notice, want) {
			t.Errorf("notice %q does not contain %q", notice, want)
		}
	}
	if strings.Contains(notice, "marmalade") || strings.Contains(notice, "Bash") {
		t.Errorf("notice %q quotes the call", notice)
	}
}

func TestDecide_LogOnlyDoesNotStopCall(t *testing.T) {
	d := newSession(t, gate.Config{LogOnly: true}).Decide(t.Context(), newShellCall("high x"))
	assertDecision(t, d, gate.Block, "test.high")
	if d.Stops() || !d.BuildJournalEntry().LogOnly {
		t.Errorf("Stops() = %v, entry %+v; want false and LogOnly", d.Stops(), d.BuildJournalEntry())
	}
}
