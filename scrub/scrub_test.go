package scrub

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var maskHashPattern = regexp.MustCompile(`_[0-9a-f]{8}\]`)

// stripMaskHashes drops the hashes from masks.
func stripMaskHashes(text string) string { return maskHashPattern.ReplaceAllString(text, "]") }

func TestRun_RewritesText(t *testing.T) {
	token, password := expandTemplate("ghp_<a36>"), expandTemplate("<a14>")
	image := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + expandTemplate("<a200>")))
	opaque := expandTemplate("<u90>-hf_<a30>")
	for _, test := range []struct {
		name, in, want string
		options        Options
	}{
		{name: "only the value changes",
			in:   "\uFEFF{ \"n\" : 1.10, \"a\":\"\\u00e9\\ud83d\\n$T\", \"a\":NaN }\r\n\r\n\x00\x00stray $T\r\n{\"cut\":\"a\\n$T",
			want: "\uFEFF{ \"n\" : 1.10, \"a\":\"\\u00e9\\ud83d\\n[GITHUB_TOKEN]\", \"a\":NaN }\r\n\r\n\x00\x00stray [GITHUB_TOKEN]\r\n{\"cut\":\"a\\n[GITHUB_TOKEN]"},
		{name: "named by a key, a sibling or a flag",
			in:   `{"db":{"password":"tr0ub4dor&3"},"env":[{"name":"API_TOKEN","value":"k9x2mq8w7z"}],"argv":["--secret","v8n3xq0p1r"],"pin":{"password":48210937}}`,
			want: `{"db":{"password":"[SECRET]"},"env":[{"name":"API_TOKEN","value":"[SECRET]"}],"argv":["--secret","[SECRET]"],"pin":{"password":"[SECRET]"}}`},
		{name: "a learned value behind escapes",
			in:   `{"password":"x9\"k/Lq<2é"} {"a":"so x9\"k\/Lq\u003c2\u00e9."} {"a":"\u00789\"k/Lq<2é"}`,
			want: `{"password":"[SECRET]"} {"a":"so [SECRET]."} {"a":"[SECRET]"}`},
		{name: "a short learned value beside escapes",
			in:   `{"password":"Vq7/Lm2+k"} {"a":"Vq7\/Lm2\u002bk"} {"a":"\u2019Vq7/Lm2+k\n"} {"a":"Vq7 Lm2 k"}`,
			want: `{"password":"[SECRET]"} {"a":"[SECRET]"} {"a":"\u2019[SECRET]\n"} {"a":"Vq7 Lm2 k"}`},
		{name: "a learned value in deltas and in base64",
			in:   `{"delta":"it is ` + password[:5] + `"} {"delta":"` + password[5:] + `!"} {"a":"` + base64.StdEncoding.EncodeToString([]byte("me:"+password)) + `"} {"password":"$P"}`,
			want: `{"delta":"it is [SECRET]"} {"delta":"[SECRET]!"} {"a":"bWU6[SECRET]"} {"password":"[SECRET]"}`},
		{name: "weak values stay in prose, keys and enums",
			in:   `{"role":"user","user":"POSTGRES_PASSWORD=postgres psql postgres /home/user /home/dev/x > /dev/null, dev user"}`,
			want: `{"role":"user","user":"POSTGRES_PASSWORD=[SECRET] psql postgres /home/[USER] /home/[USER]/x > /dev/null, dev user"}`},
		{name: "a learned name in any case",
			in:   `{"cwd":"C:\\Users\\mlopez\\x","MLopez":"MLOPEZ@box -home-mlopez-app mlopezes"}`,
			want: `{"cwd":"C:\\Users\\[USER]\\x","[USER]":"[USER]@box -home-[USER]-app mlopezes"}`},
		{name: "a program's git identity is not masked elsewhere",
			in: `git -c user.name=shipit commit; shipit --help`, want: `git -c user.name=[NAME] commit; shipit --help`},
		{name: "a mask is not a truncated token", in: "[NPM_TOKEN_7bbbd00c]... [truncated]", want: "[NPM_TOKEN]... [truncated]"},
		{name: "the password inside Basic authorization",
			in: "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+password)) + " is $P", want: "Authorization: Basic [SECRET] is [SECRET]"},
		{name: "a terminal recording, and messages that are not deltas",
			in:   `[1,"o","` + token[:2] + `"]` + "\n" + `[2,"i","x"]` + "\n" + `[3,"o","` + token[2:] + `"]` + "\n" + `{"text":"$T"} {"text":"Done"}`,
			want: `[1,"o","[GITHUB_TOKEN]"]` + "\n" + `[2,"i","x"]` + "\n" + `[3,"o","[GITHUB_TOKEN]"]` + "\n" + `{"text":"[GITHUB_TOKEN]"} {"text":"Done"}`},
		{name: "no personal data", options: Options{NoPII: true},
			in: `/home/mlopez m@corp.test $T`, want: `/home/mlopez m@corp.test [GITHUB_TOKEN]`},
		{name: "redact, allow and the environment",
			options: Options{Redact: []string{"Blue Heron"}, Allow: []string{token}, Environ: []string{"MY_SECRET=" + password, "DB_PASSWORD=postgres", "TERM=xterm-256color"}},
			in:      `BLUE heron $T $P postgres xterm-256color`, want: `[REDACTED] $T [SECRET] postgres xterm-256color`},
		{name: "token ids are cleared by any redaction",
			in:   `{"prompt_token_ids":[1, 2],"logprobs":[-0.5],"c":{"logprobs":{"content":[{"token":"a","logprob":0}]}},"tokens":3} {"a":"$T"}`,
			want: `{"prompt_token_ids":[],"logprobs":[-0.5],"c":{"logprobs":{"content":[]}},"tokens":3} {"a":"[GITHUB_TOKEN]"}`},
		{name: "token ids are cleared by a value learned elsewhere", options: Options{Redact: []string{"heron"}},
			in: `{"token_ids":[1]} {"a":"heron"}`, want: `{"token_ids":[]} {"a":"[REDACTED]"}`},
		{name: "token ids stay in a clean trace", in: `{"token_ids":[1]}`, want: `{"token_ids":[1]}`},
		{name: "opaque data is recognized by its form",
			in:   `{"signature":"` + opaque + `","encrypted_content":"$T"}`,
			want: `{"signature":"` + opaque + `","encrypted_content":"[GITHUB_TOKEN]"}`},
		{name: "media dropped", options: Options{DropMedia: true},
			in: `[{"type":"image","source":{"path":"a.png"}},{"type":"input_image","image_url":"data:image/png;base64,` + image +
				`"},{"inlineData":{"mimeType":"audio/wav","data":"AA=="}},"<img src=\"data:image/png;base64,` + image + `\">","[{\"type\":\"image\",\"data\":\"AA\"}]"]`,
			want: `[{"type":"text","text":"[image removed]"},{"type":"input_text","text":"[image removed]"},{"text":"[audio removed]"},` +
				`"<img src=\"data:image/png;base64,[image removed]\">","[{\"type\":\"text\",\"text\":\"[image removed]\"}]"]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			fill := strings.NewReplacer("$T", token, "$P", password).Replace
			copies, _ := scrubFiles(t, test.options, map[string]string{"a": fill(test.in)})
			if diff := cmp.Diff(fill(test.want), stripMaskHashes(copies["a"])); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if again, _ := scrubFiles(t, test.options, copies); again["a"] != copies["a"] {
				t.Errorf("a second scrub gave %s", again["a"])
			}
		})
	}
}

func TestRun_UsesOneMaskPerValue(t *testing.T) {
	value := expandTemplate("<a20>")
	copies, report := scrubFiles(t, Options{RecordOccurrences: true}, map[string]string{
		"a.txt": "bare " + value, "b.txt": "API_TOKEN=" + value, "c/" + value + ".txt": "PASSWORD=" + value,
	})
	mask := testMasker.FormatMask("PASSWORD", value)
	want := map[string]string{"a.txt": "bare " + mask, "b.txt": "API_TOKEN=" + mask, "c/" + mask + ".txt": "PASSWORD=" + mask}
	if diff := cmp.Diff(want, copies); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if len(report.Values) != 1 || report.Values[0].Reveal() != value {
		t.Fatalf("got values %+v, want only the planted one", report.Values)
	}
	if got := report.Values[0]; got.Count != 4 || got.Files != 3 || len(got.Occurrences) != 4 {
		t.Errorf("got %+v, want 4 occurrences in 3 files", got)
	}
	if shown := fmt.Sprint(report.Files, report.Values[0].Hint, report.Values[0].Occurrences, report.Fingerprints); strings.Contains(shown, value[:6]) {
		t.Errorf("the report shows the value: %s", shown)
	}
}

func TestRun_MasksFingerprintedValues(t *testing.T) {
	value := expandTemplate("<a20>")
	_, first := scrubFiles(t, Options{}, map[string]string{"a": "PASSWORD=" + value + " /home/mlopez"})
	_, second := scrubFiles(t, Options{Fingerprints: first.Fingerprints}, map[string]string{"a": "nothing"})
	copies, _ := scrubFiles(t, Options{Fingerprints: second.Fingerprints}, map[string]string{"a": "by MLopez: " + value})
	if want := "by " + testMasker.FormatMask("USER", "mlopez") + ": " + testMasker.FormatMask("PASSWORD", value); copies["a"] != want {
		t.Errorf("got %q, want %q", copies["a"], want)
	}
}

func TestRun_JoinsDeltasAcrossBatches(t *testing.T) {
	token := expandTemplate("ghp_<a36>")
	var file strings.Builder
	for file.Len() < 3*maxBatchBytes {
		for _, piece := range []string{token[:3], token[3:11], token[11:20], token[20:30], token[30:], " "} {
			file.WriteString(formatRecord("delta", piece, "pad", strings.Repeat(" ", 900)))
		}
	}
	copies, _ := scrubFiles(t, Options{Jobs: 3}, map[string]string{"a": file.String()})
	if got, want := strings.Count(copies["a"], `"delta":"[GITHUB_TOKEN_`), strings.Count(file.String(), "\n")/6*5; got != want {
		t.Errorf("%d of %d deltas are masked", got, want)
	}
}

func TestRun_CountsUnreadableContent(t *testing.T) {
	_, report := scrubFiles(t, Options{}, map[string]string{
		"a.png":  "\x89PNG\r\n\x1a\n\x00\x00",
		"b.json": `[{"type":"image","source":{"data":"iVBORw0KGgo` + expandTemplate("<b99>") + `"}},{"input_ids":[4]}]`,
		"c.json": `{"type":"thinking","thinking":"mail m@corp.test","signature":"abc"}`,
	})
	if got, want := report.SumCounts(), (Counts{Redactions: 1, MediaKept: 2, TokenArraysKept: 1, SignaturesBroken: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRun_MasksLearnedNonLatinName(t *testing.T) {
	variants := []string{"игорь", "Игорь", "ИГОРЬ", `\u0438\u0433\u043e\u0440\u044c`, `\u0418\u0433\u043E\u0440\u044C`}
	files := map[string]string{"home.json": `{"cwd": "/home/игорь/app"}`}
	for i, variant := range variants {
		files[fmt.Sprint(i, ".json")] = `{"text": "ask ` + variant + ` first"}`
		files[fmt.Sprint(i, "-nested.json")] = `{"text": "{\"note\": \"ask ` + strings.ReplaceAll(variant, `\`, `\\`) + ` first\"}"}`
	}
	copies, _ := scrubFiles(t, Options{}, files)
	for name, content := range copies {
		if !strings.Contains(content, "[USER_") {
			t.Errorf("%s became %s", files[name], content)
		}
	}
}
