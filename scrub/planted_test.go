package scrub

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var alphabets = map[byte]string{
	'a': "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
	'u': "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_",
	'b': "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/",
	'p': "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#%*+-^_",
	'L': "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
	'l': "abcdefghijklmnopqrstuvwxyz0123456789",
	'h': "0123456789abcdef",
	'd': "0123456789",
	'3': "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
}

// A valueGenerator builds fake values from templates, in which <a36> is 36 characters of alphabet
// a.
type valueGenerator struct{ *rand.Rand }

var randomPartPattern = regexp.MustCompile(`<([aubpLlhd3])(\d+)>`)

func (p valueGenerator) fillTemplate(template string) (text string, parts []string) {
	return randomPartPattern.ReplaceAllStringFunc(template, func(spec string) string {
		n, _ := strconv.Atoi(spec[2 : len(spec)-1])
		part := make([]byte, n)
		for i := range part {
			part[i] = alphabets[spec[1]][p.IntN(len(alphabets[spec[1]]))]
		}
		parts = append(parts, string(part))
		return string(part)
	}), parts
}

// Tokens that their format identifies.
var prefixedTemplates = strings.Fields(`sk-ant-api03-<u93>AA sk-ant-oat01-<u95> sk-proj-<u74>T3BlbkFJ<u74> sk-<a20>T3BlbkFJ<a20>
	sk-or-v1-<h64> sk-<h32> AIza<u35> AQ.<u50> ya29.<u140> hf_<L34> api_org_<L34> gsk_<a52> xai-<a80> pplx-<a48> r8_<a37>
	nvapi-<u64> tgp_v1_<u43> csk-<l48> lsv2_pt_<h32>_<h10> wandb_v1_<a77> ghp_<a36> gho_<a36> ghr_<a76> github_pat_<a22>_<a59>
	ghs_<d7>_eyJ<a33>.eyJ<u200>.<u200> glpat-<u20> glpat-<u50>.01.<l9> AKIA<316> ABSK<b124> <a3>8Q~<u34> dop_v1_<h64> vcp_<u56>
	dapi<h32> hvs.<u95> npm_<a36> pypi-AgEIcHlwaS5vcmc<u150> dckr_pat_<u27> rubygems_<h48> cio<a32> xoxb-<d11>-<d11>-<a24>
	<d10>:AA<u33> SG.<u22>.<u43> SK<h32> sk_live_<a24> rk_live_<a99> whsec_<a32> sb_secret_<u31> sbp_<h40> napi_<a64>
	pscale_pw_<a43> eyJhbGciOiJIUzI1NiJ9.eyJ<u60>.<u43> shpat_<h32> lin_api_<a40> dp.pt.<a43> PMAK-<h24>-<h34> figd_<u40>
	https://hooks.slack.com/services/T<38>/B<38>/<a24> https://discord.com/api/webhooks/<d11>/<u68>`)

// Values that only their context identifies.
var namedTemplates = []string{
	"DB_PASSWORD=<p18>", "aws_secret_access_key = <b40>", "export WANDB_API_KEY=<h40>", "MISTRAL_API_KEY: <a32>",
	"AccountName=x;AccountKey=<b86>==;EndpointSuffix=x", `client_secret = "<u32>"`, "postgres://app:<a20>@db.internal:5432/app",
	"deploy --token <a32> --yes", "Authorization: Bearer <u44>", "x-api-key: <h32>", "https://api.test/v1?access_token=<a30>&page=2",
	"The database password is <a16> for now.", "mysql -u root -p<a16> shop", `{"password": "<p16>"}`, "Cookie: theme=dark; sid=<a32>",
	"- name: SMTP_PASSWORD\n  value: <a20>", "<password><a18></password>", "machine h.test login me password <a16>",
	"-----BEGIN PRIVATE" + " KEY-----\n<b64>\n<b64>\n<b64>\n<b30>==\n-----END PRIVATE" + " KEY-----",
	"-----BEGIN OPENSSH PRIVATE" + " KEY-----\n<b70>\n<b70>\n<b41>",
}

var lookAlikeTemplates = []string{
	"commit <h40>", "sha256:<h64>", `"integrity": "sha512-<b86>=="`, "golang.org/x/net v0.1.0 h1:<b43>=", "toolu_01<a22>", "call_<a24>",
	"<h8>-<h4>-4<h3>-8<h3>-<h12>", "msg_<a24> req_<a24> resp_<h48>", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI<b43>", "pk_live_<a24>",
	"-----BEGIN CERTIFICATE-----\n<b64>\n<b64>\n-----END CERTIFICATE-----", "-----BEGIN PUBLIC KEY-----\n<b64>\n-----END PUBLIC KEY-----",
	"cache_key = '<h32>'", "key: node-modules-<h64>", "Idempotency-Key: <a24>", "blob <u200>-hf_<a30>_<u90>", "<b300>/AKIA<316>+<b90>",
	"OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx", "API_KEY=your-api-key-here", "AKIA" + "IOSFODNN7EXAMPLE", "TOKEN=${GITHUB_TOKEN}",
	"api_key = os.environ['OPENAI_API_KEY']", "if password == expected_password:", "token = tokenizer.decode(ids[0])",
	"headers = {'Authorization': f'Bearer {token}'}", "const secret = process.env.JWT_SECRET;", "password: ${{ secrets.DB_PASSWORD }}",
	"def test_password_reset_token_expires_after_24_hours():", "ssh_key_path: ~/.ssh/id_ed25519", "max_tokens=<d5> total_tokens: <d6>",
	"version 10.4.<d1>.<d2> Chrome/120.0.6099.109", "127.0.0.1:<d4> 192.168.1.7 10.0.0.12", "@pytest.mark.parametrize\n@scope/pkg@1.2.3 logo@2x.png",
	"git@github.com:org/repo.git", "[GITHUB_TOKEN_<h8>]", "created_at 17<d14>, loss 0.4<d15>", "GET /api/users/<d4> /dev/null", "risk-assessment-task-<d8>",
	"password = getpass.getpass('Password: ')", "secretName: tls-cert-<l5>", "next_page_token=<a24>", "+0200 +<d3> lines",
}

func formatRecord(fields ...string) string {
	object := map[string]string{}
	for pair := range slices.Chunk(fields, 2) {
		object[pair[0]] = pair[1]
	}
	b, _ := json.Marshal(object)
	return string(b) + "\n"
}

func formatToolResult(text string) string { return formatRecord("type", "result", "result", text) }

func wrapLines(text string, width int, gutter func(line int) string) string {
	var out strings.Builder
	n := 0
	for line := range strings.SplitSeq(text, "\n") {
		for part := range slices.Chunk([]byte(line), width) {
			n++
			out.WriteString(gutter(n) + string(part) + "\n")
		}
	}
	return out.String()
}

func noGutter(int) string { return "" }

func addPadding(p valueGenerator, text string) []byte {
	return []byte("config:"[:p.IntN(3)+4] + "\n" + text + "\nend of the file\n")
}

// encodings holds functions that embed text in records. part is the first long random part of text.
var encodings = map[string]func(p valueGenerator, text, part string) string{
	"plain":      func(_ valueGenerator, text, _ string) string { return formatToolResult("found " + text + " there") },
	"line start": func(_ valueGenerator, text, _ string) string { return formatToolResult("first\n" + text + "\nlast") },
	"text file":  func(_ valueGenerator, text, _ string) string { return "log line\r\n" + text + "\r\n" },
	"object key": func(_ valueGenerator, text, _ string) string { return formatRecord(text, "x") },
	"nested": func(_ valueGenerator, text, _ string) string {
		return formatToolResult(formatToolResult(formatToolResult("a\t" + text)))
	},
	"nested in prose": func(_ valueGenerator, text, _ string) string {
		return formatToolResult("the body was " + formatToolResult("a\n"+text+"\nb"))
	},
	"escaped signs": func(_ valueGenerator, text, _ string) string {
		return formatToolResult("got " + strings.NewReplacer("/", `\/`, "+", `\u002b`, "=", `\u003d`).Replace(formatToolResult(text)))
	},
	"coloured": func(_ valueGenerator, text, _ string) string {
		return formatToolResult("\x1b[1;32m" + text + "\x1b[0m")
	},
	"highlighted": func(p valueGenerator, text, part string) string {
		i := strings.Index(text, part) + p.IntN(8)
		return formatToolResult(text[:i] + "\x1b[01;31m\x1b[K" + text[i:i+4] + "\x1b[m\x1b[K" + text[i+4:])
	},
	"wrapped": func(p valueGenerator, text, _ string) string {
		return formatToolResult(wrapLines(strings.Repeat("$ ", 2+p.IntN(38))+text+"\n$ ls", 80, noGutter))
	},
	"wrapped and numbered": func(p valueGenerator, text, _ string) string {
		return formatToolResult(wrapLines(strings.Repeat("= ", p.IntN(30))+text, 72, func(n int) string { return fmt.Sprintf("%6d→", n) }))
	},
	"streamed": func(p valueGenerator, text, _ string) (records string) {
		for piece := range slices.Chunk([]byte("It is "+text+" now. "), 3+p.IntN(14)) {
			records += `{"type":"content_block_delta","delta":` + strings.TrimSpace(formatRecord("type", "text_delta", "text", string(piece))) + "}\n"
		}
		return records
	},
	"server-sent": func(p valueGenerator, text, _ string) (events string) {
		for piece := range slices.Chunk([]byte(text+" "), 2+p.IntN(9)) {
			events += `data: {"choices":[{"delta":` + strings.TrimSpace(formatRecord("content", string(piece))) + "}]}\n\n"
		}
		return formatToolResult(events)
	},
	"truncated": func(p valueGenerator, text, part string) string {
		return formatToolResult(text[:strings.Index(text, part)+14+p.IntN(len(part)-14)] + "... [output truncated]")
	},
	"base64": func(p valueGenerator, text, _ string) string {
		return formatToolResult(base64.StdEncoding.EncodeToString(addPadding(p, text)))
	},
	"base64url": func(p valueGenerator, text, _ string) string {
		return formatToolResult("state=" + base64.RawURLEncoding.EncodeToString(addPadding(p, text)))
	},
	"base64 folded": func(p valueGenerator, text, _ string) string {
		return formatToolResult(wrapLines(base64.StdEncoding.EncodeToString(addPadding(p, "# a comment of some length\n"+text)), 64+12*p.IntN(2), noGutter))
	},
	"hex": func(_ valueGenerator, text, _ string) string {
		return formatToolResult("0x" + hex.EncodeToString([]byte(text)))
	},
	"hex dump": func(p valueGenerator, text, _ string) string { return formatToolResult(hex.Dump(addPadding(p, text))) },
	"percent": func(_ valueGenerator, text, _ string) string {
		return formatToolResult("GET /in?q=" + url.PathEscape("\n"+text+"\n"))
	},
	"repeated bare": func(_ valueGenerator, text, part string) string {
		return formatToolResult("typing "+part+" again") + formatToolResult(text) + formatToolResult("so: "+part[2:])
	},
}

// decodeAll reverses every encoding, so that any remaining part of a secret is visible.
func decodeAll(copied string) string {
	var all, deltas strings.Builder
	var visit func(text string, depth int)
	visit = func(text string, depth int) {
		text = decorationPattern.ReplaceAllString(text, "")
		text = strings.NewReplacer(`\/`, "/", `\u002b`, "+").Replace(text)
		joined := strings.ReplaceAll(text, "\n", "")
		unescaped, _ := url.PathUnescape(text)
		all.WriteString(joined + " " + unescaped + " ")
		for _, run := range encodedRunPattern.FindAllString(joined, -1) {
			for shift := range 4 {
				decoded, _ := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(run[shift : len(run)-(len(run)-shift)%4]))
				fromHex, _ := hex.DecodeString(run[shift:])
				all.WriteString(string(decoded) + string(fromHex))
			}
		}
		for _, column := range dumpColumnPattern.FindAllStringSubmatch(text, -1) {
			deltas.WriteString(column[1])
		}
		for _, m := range jsonStringPattern.FindAllStringSubmatch(text, -1) {
			var inner string
			if json.Unmarshal([]byte(m[2]), &inner) == nil && m[1] != "" {
				deltas.WriteString(inner)
			} else if depth < 4 && len(inner) >= 12 {
				visit(inner, depth+1)
			}
		}
	}
	visit(copied, 0)
	return all.String() + deltas.String()
}

var (
	decorationPattern = regexp.MustCompile("\x1b\\[[0-9;]*[mK]|\n *\\d+→")
	encodedRunPattern = regexp.MustCompile(`[\w+/-]{16,}`)
	dumpColumnPattern = regexp.MustCompile(`\|(.{1,16})\|\n`)
	jsonStringPattern = regexp.MustCompile(`("text":|"content":)?("(?:[^"\\]|\\.)*")`)
)

// containsFragment reports whether text contains 12 consecutive characters of any of parts.
func containsFragment(text string, parts []string) bool {
	for _, part := range parts {
		for i := 0; i+12 <= len(part); i++ {
			if strings.Contains(text, part[i:i+12]) {
				return true
			}
		}
	}
	return false
}

func readPlantSeed() uint64 {
	seed, _ := strconv.ParseUint(os.Getenv("PLANT_SEED"), 10, 64)
	return seed
}

// TestRun_PlantedSecretRecall lists the misses with -v.
func TestRun_PlantedSecretRecall(t *testing.T) {
	p := valueGenerator{rand.New(rand.NewPCG(readPlantSeed(), 1))}
	type plant struct {
		template, encoding, records string
		parts                       []string // nil for a look-alike
	}
	var plants []plant
	templates := slices.Concat(prefixedTemplates, namedTemplates)
	for _, encoding := range slices.Sorted(maps.Keys(encodings)) {
		for i, template := range templates {
			text, parts := p.fillTemplate(template)
			part := parts[slices.IndexFunc(parts, func(part string) bool { return len(part) >= 16 })]
			lookAlike, _ := p.fillTemplate(lookAlikeTemplates[(i+len(plants))%len(lookAlikeTemplates)] + " <l16>")
			plants = append(plants, plant{template, encoding, encodings[encoding](p, text, part), parts},
				plant{lookAlike[:min(len(lookAlike), 60)], encoding, encodings[encoding](p, lookAlike, lookAlike[len(lookAlike)-16:]), nil})
		}
	}
	const separator = "{\"next\":true}\n"
	var file strings.Builder
	for _, planted := range plants {
		file.WriteString(planted.records + separator)
	}
	copies, _ := scrubFiles(t, Options{}, map[string]string{"a.jsonl": file.String()})
	if _, again := scrubFiles(t, Options{RecordOccurrences: true}, copies); len(again.Values) > 0 {
		t.Errorf("a second scrub found %+v", again.Values)
	}

	var missed, altered float64
	for i, copied := range strings.Split(copies["a.jsonl"], separator)[:len(plants)] {
		switch planted := plants[i]; {
		case planted.parts == nil && copied != planted.records:
			altered++
			t.Logf("altered, %s: %q in %.400q", planted.encoding, planted.template, copied)
		case planted.parts != nil && containsFragment(decodeAll(copied), planted.parts):
			missed++
			t.Logf("missed, %s: %q in %.400s", planted.encoding, planted.template, copied)
		case planted.parts != nil && i%14 == 0 && !containsFragment(decodeAll(planted.records), planted.parts):
			t.Errorf("%s: the check for leaks cannot see %q", planted.encoding, planted.template)
		}
	}
	totalPerGroup := float64(len(plants) / 2)
	maskedPercent, intactPercent := 100-100*missed/totalPerGroup, 100-100*altered/totalPerGroup
	t.Logf("%d templates, %d encodings: %.2f%% of %.0f secrets masked, %.2f%% of as many look-alikes intact", len(templates), len(encodings), maskedPercent, totalPerGroup, intactPercent)
	if maskedPercent < 98 || intactPercent < 99.5 {
		t.Errorf("want at least 98%% masked and 99.5%% intact")
	}
}
