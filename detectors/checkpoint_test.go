package detectors_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
)

const savedVersion1 = `{"version":1,"env":{"dir":"/srv/app","scripts":[{"path":"/srv/app/go.sh","text":""}]},"prompts":[{"speaker":"user","text":""}]}` + "\n" +
	"\x03\x00\x00\x00Go." + "\x03\x00\x00\x00ls\n" + "\x01\x00\x00\x00" + "fact-key\x01\x00\x00\x00\x02\x00\x00\x00"

func TestResume_ReadsVersion1(t *testing.T) {
	session, err := checktest.NewEngine(t, nil).Resume([]byte(savedVersion1), detectors.Run{})
	if err != nil {
		t.Fatal(err)
	}
	again, err := session.Save()
	_, binarySection, _ := bytes.Cut([]byte(savedVersion1), []byte{'\n'})
	if err != nil || !bytes.HasSuffix(again, binarySection) || session.Dir() != "/srv/app" || session.Prompts()[0].Text != "Go." {
		t.Errorf("saved again as %q, error %v", again, err)
	}
}

func TestResume_RejectsCorruptInput(t *testing.T) {
	engine := checktest.NewEngine(t, nil)
	for end := range len(savedVersion1) {
		if _, err := engine.Resume([]byte(savedVersion1[:end]), detectors.Run{}); err == nil {
			t.Errorf("cut at %d, it was resumed", end)
		}
	}
	if _, err := engine.Resume([]byte(`{"version":99}`), detectors.Run{}); !errors.Is(err, detectors.ErrStateVersion) {
		t.Errorf("another version: %v", err)
	}
}

// FuzzResume checks that whatever is taken for a saved session can be used as one.
func FuzzResume(f *testing.F) {
	engine := checktest.NewEngine(f, checks.All())
	examples, _ := engine.Check("access.test_path").Examples()
	trace := checktest.BuildTrajectory(f, examples[0])
	f.Add([]byte(savedVersion1))
	f.Add([]byte(`{"version":1,"waiting":null,"answered":null,"outcomes":null}` + "\n\x00\x00\x00\x00"))
	f.Add([]byte(`{"version":1,"outcomes":{"access.test_path":null}}` + "\n\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, saved []byte) {
		session, err := engine.Resume(saved, detectors.Run{})
		if err != nil {
			return
		}
		session = session.Fork()
		trace.Emit(atif.NewStream(session.Observe), nil)
		session.Report()
		again, err := session.Save()
		if err == nil {
			_, err = engine.Resume(again, detectors.Run{})
		}
		if err != nil {
			t.Error(err)
		}
	})
}
