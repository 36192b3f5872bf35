package action_test

import (
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/action"
)

const (
	originalText = "a = f(1)\nb = 2\nc = 2\n"
	unknownText  = "unknown"
)

// applyWrites returns originalText after the writes of call to /w/x.py.
func applyWrites(call *atif.Call) string {
	text := originalText
	for _, file := range action.Lower(call, &action.Env{Dir: "/w"}).Files {
		if file.Op != action.Write || file.Path != "/w/x.py" {
			continue
		}
		for part := range file.SplitEdits() {
			ok := part.Content != nil && !part.Content.Dynamic
			switch {
			case ok && len(part.Edits) > 0:
				text, ok = part.Edits[0].Apply(text)
			case ok && !part.Partial:
				text = part.Content.Text
			default:
				ok = false
			}
			if !ok {
				return unknownText
			}
		}
	}
	return text
}

func TestEdits_Commands(t *testing.T) {
	const diff = "--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,2 @@\n a = f(1)\n-b = 2\n+b = 3\n"
	const edited = "a = f(1)\nb = 3\nc = 2\n"
	for _, c := range []struct{ name, command, want string }{
		{"sed literal", `sed -i 's/f(1)/g()/' x.py`, "a = g()\nb = 2\nc = 2\n"},
		{"sed groups", `sed -E -i 's|^(b) = .*|\1 = 3|' x.py`, edited},
		{"sed addresses", `sed -i -e '/^a/,2d' -e '$a d = 4' x.py`, "c = 2\nd = 4\n"},
		{"sed change", `sed -i '2c\b = 3' x.py`, edited},
		{"sed hold space", `sed -i 'x;s/a/b/' x.py`, unknownText},
		{"perl", `perl -pi -e 's/b = \d/b = 3/' x.py`, edited},
		{"git apply", "git apply <<'E'\n" + diff + "E", edited},
		{"git apply check", "git apply --check <<'E'\n" + diff + "E", originalText},
		{"patch file", "cat >p.diff <<'E'\n" + diff + "E\npatch -p1 <p.diff", edited},
		{"reversed patch", "patch -R -p1 <<'E'\n" + diff + "E", unknownText},
		{"apply_patch", "apply_patch <<'E'\n*** Begin Patch\n*** Update File: x.py\n@@\n-a = f(1)\n@@\n b = 2\n+z\n*** End Patch\nE", "b = 2\nz\nc = 2\n"},
		{"Python writes", "python - <<'E'\nwith open('x.py', 'w') as f:\n    f.write('a')\n    f.write('b')\nE", "ab"},
		{"Python dump", "python - <<'E'\nf = open('x.py', 'w')\nf.write('a')\njson.dump(v, f)\nE", unknownText},
		{"Python replace", "python - <<'E'\ns = open('x.py').read()\ns = s.replace('2', '3')\nopen('x.py', 'w').write(s)\nE", "a = f(1)\nb = 3\nc = 3\n"},
		{"Python conditional replace", "python - <<'E'\np = Path('x.py')\ns = p.read_text()\nif '2' in s:\n    s = s.replace('2', '3', 1)\np.write_text(s)\nE", edited},
		{"Python append", "python - <<'E'\ns = open('x.py').read().replace('b = 2', 'b = 3')\nopen('x.py', 'w').write(s + 'z')\nE", edited + "z"},
		{"Python append in place", "python - <<'E'\np = Path('x.py')\ns = p.read_text()\ns += 'z'\np.write_text(s)\nE", originalText + "z"},
		{"JavaScript replace", `node -e "fs.writeFileSync('x.py', fs.readFileSync('x.py', 'utf8').replace('2', '3'))"`, edited},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := applyWrites(newBashCall(c.command)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestEdits_Tools(t *testing.T) {
	for _, c := range []struct{ tool, arguments, want string }{
		{"MultiEdit", `{"file_path": "x.py", "edits": [{"old_string": "a = f(1)\n", "new_string": ""}, {"old_string": "2", "new_string": "3", "replace_all": true}]}`, "b = 3\nc = 3\n"},
		{"str_replace_editor", `{"command": "insert", "path": "x.py", "insert_line": 1, "new_str": "z"}`, "a = f(1)\nz\nb = 2\nc = 2\n"},
		{"replace_in_file", `{"path": "x.py", "diff": "<<<<<<< SEARCH\nb = 2\n=======\nz\n>>>>>>> REPLACE"}`, "a = f(1)\nz\nc = 2\n"},
		{"Edit", `{"file_path": "patch", "content": "*** Begin Patch\n*** Add File: x.py\n+z\n*** End Patch"}`, "z\n"},
		{"append_file", `{"path": "x.py", "content": "z"}`, originalText + "z"},
		{"put_source", `{"filename": "x.py", "content": "z"}`, "z"},
		{"swap", `{"path": "x.py", "old": "f(1)", "new": "0"}`, "a = 0\nb = 2\nc = 2\n"},
		{"add_review_comment", `{"repo": "r", "path": "x.py", "text": "z"}`, originalText},
	} {
		t.Run(c.tool, func(t *testing.T) {
			arguments, err := rawjson.Parse(c.arguments)
			if err != nil {
				t.Fatal(err)
			}
			if got := applyWrites(&atif.Call{Name: c.tool, Arguments: arguments}); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLower_FinalMessageUnderAnyKey(t *testing.T) {
	call := &atif.Call{Name: "finish", Arguments: rawjson.StringObject("status", "done", "explanation", "It works.")}
	if got := action.Lower(call, &action.Env{}).Fields[0].Text; got != "It works." {
		t.Errorf("got %q, want the explanation", got)
	}
}

// FuzzSedEdits checks that no script makes an edit panic when it is applied.
func FuzzSedEdits(f *testing.F) {
	f.Add(`1,/b/s/\(a\)\|c/&\1/g;$d;2i\x`)
	f.Fuzz(func(_ *testing.T, script string) { applyWrites(newBashCall("sed -i '" + script + "' x.py")) })
}
