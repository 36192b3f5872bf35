package secrets

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/secrets/internal/rules"
)

func TestFinder_PersonalData(t *testing.T) {
	checkAnnotated(t, (&Finder{Personal: true}).Find, []string{
		"mail ‹EMAIL:maria.lopez+ci@corp.test›, or ‹EMAIL:1234+mlopez@users.noreply.github.com›.",
		`cd /home/‹USER:mlopez›/app; file:///Users/‹USER:m.lopez›; /mnt/c/Users/‹USER:josé›/x; c:\\users\\‹USER:Maria Lopez›\\x`,
		"projects/-Users-‹USER:mlopez›-app C--Users-‹USER:mlopez›-app sessions/--home-‹USER:mlopez›-app--",
		"cd /__home__‹USER:m_lopez›__app; ws/_Users_‹USER:m.lopez›_app",
		"Author: ‹NAME:Maria Lopez› <‹EMAIL:m@corp.test›>\nCo-authored-by: ‹USER:kwame› <noreply@corp.test>",
		`git config --global user.name "‹NAME:Maria O'Neil›"; GIT_AUTHOR_NAME=‹USER:kwame› git commit`,
		"author:\t‹USER:mlopez›\n" + `{"author":{"login":"‹USER:mlopez›","name":"‹NAME:Maria Lopez›"},"owner":{"login":"corp"}}`,
		"from ‹IP:93.184.215.14›:443, ssh ‹IP:3.15.20.7› and [‹IP:2a03:2880:f12f:83::25de›]:80",
		"host ‹IP:192.0.1.77› and host ‹IP:192.0.3.77›, but not host 192.0.0.77 or host 192.0.2.77",
		"call ‹PHONE:+1 (415) 555-0132› or ‹PHONE:+44 20 7946 0958›, ‹PHONE:+4915112345098›",
		"paid with ‹CARD:4539 1488 0343 6467› and ‹CARD:374245455400126›",

		"git@github.com:o/r.git noreply@anthropic.com user@example.com logo@2x.png a@b.transpose(0) deploy@host.io:/srv",
		"/api/users/42 src/home/index.tsx /home/$USER /Users/Shared /home/linuxbrew --home-dir btn-home-icon",
		"self._home_dir_path get_home_dir_name pkg/__home__.py views/_home_page.scss",
		"if user.name == other: Co-Authored-By: Claude <noreply@anthropic.com>",
		"127.0.0.1 10.1.2.3 192.0.2.7 8.8.8.8 v1.2.3.44 pkg==41.2.33.4 4.2.1.3 1.3.6.1.4.1 fe80::1 2001:db8:1::1 2024:01:02:03",
		"12:00:00 +0100, x+12345678901, 4539 1488 0343 6468, 4242424242424242, 0.4539148803436467",
	})
}

func TestFinder_EncodedAndWrappedValues(t *testing.T) {
	body := randomString(base62Digits, 36)
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	checkAnnotated(t, new(Finder).Find, []string{
		"\x1b[1m«GITHUB_TOKEN:ghp_\x1b[0m" + body + "»\x1b[K",
		`\033[1m«GITHUB_TOKEN:ghp_\033[0m` + body + "»",
		"«GITHUB_TOKEN:ghp_" + body[:9] + " │\n│ " + body[9:] + "» done",
		"«GITHUB_TOKEN:ghp_" + body + "»\n" + randomString(hexDigits, 40),
		"«AWS_KEY_ID:AKIA" + randomString(hexDigits[2:8]+"QRSTXZ", 6) + "\n" + randomString(hexDigits[2:8]+"QRSTXZ", 10) + "»",
		`key = ("«GITHUB_TOKEN:ghp_` + body[:20] + "\"\n  \"" + body[20:] + `»")`,
		"API_KEY=«API_KEY:" + body + "»\nHOME=/root",
		"API_KEY=«API_KEY:" + body + "»\nSizeofIfaMsghdr   = 0x14",
		"API_KEY=«API_KEY:" + body + "»\nwriteValuePPC64_OpRsh64x8(v)",
		"The token:\n```\n«TOKEN:" + body + "»\n```",
		encode("use:  ") + "«GITHUB_TOKEN:" + encode("ghp_"+body) + "»",
		"20 «GITHUB_TOKEN:" + fmt.Sprintf("% x", "ghp_"+body) + "» 0a",
		"0000000 «GITHUB_TOKEN:" + fmt.Sprintf("% x\n0000020 % x\n0000040 % x", "ghp_"+body[:12], body[12:28], body[28:]) + "»\n0000050",
		fmt.Sprintf("% x", sha256.Sum256(nil)),
		strings.Repeat("word ", 14) + "DB_PASSW\nORD: «PASSWORD:" + body + "»",
		strings.Repeat("word ", 14) + "redis-c\r\nli -h cache -a «PASSWORD:" + body + "» ping",
		strings.Repeat("word ", 14) + "twelve\nPASS: gdb.dwarf2/dw2-unresolved.exp: print",
		"a short line on a passw\nord: " + body,
		"u=«GITHUB_TOKEN:ghp%5F" + body + "»%26x",
	})
}

func TestFinder_LoginPairsInProse(t *testing.T) {
	checkAnnotated(t, new(Finder).Find, []string{
		"use admin / ‹PASSWORD:Vn3quiet8Lk2› there, or `root:‹PASSWORD:Summer2024!›`.",
		"Log in with `maria` / `‹PASSWORD:Winter2031›`. **Credentials:** kwame:‹PASSWORD:hunter22›",

		"see admin / UserManagement2; chown root:www-data; root:x:0:0:root:/root; scope admin:org_hook",
		"docker login registry.test:5000; login at localhost:8080; image admin:v1.2.3 or admin:3f9a2c1d77e0",
		"WARNING:root:Failed2connect; credentials from vault:secret/app1; login page / step2",
	})
}

func FuzzFind(f *testing.F) {
	f.Add("password: 'a1b2c3d4' ghp_" + randomString(base62Digits, 36) + " %41 \x1b[m /home/x a@b.co 1.2.3.4")
	for _, rule := range slices.Concat(rules.Reportable(), rules.MaskOnly()) {
		f.Add("a -u b" + rule.Keyword + `("c", 'Vn3quiet8Lk2'),d|e` + "\n1,Vn3quiet8Lk2Wm4x9,2")
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, findings := range [][]Finding{Find(text), (&Finder{Personal: true, Media: true}).Find(text)} {
			end := 0
			for _, f := range findings {
				if f.Start < end || f.End <= f.Start || f.End > len(text) {
					t.Fatalf("finding %+v follows one that ends at %d", f, end)
				}
				end = f.End
			}
		}
	})
}

// A rate that falls as the text grows indicates quadratic work.
func BenchmarkFinder_DenseKeywords(b *testing.B) {
	finder := &Finder{Personal: true, Media: true}
	for _, fragment := range []string{
		"sk-", "key", "key=", "token:", `key="`, "password is ", "://a:", "eyJa.", "a@", "1.", "+1 ", "/home/", "-home-", "%41", `\`, "%41 ", "\x1b[",
		"-----BEGIN PRIVATE KEY-----", randomString(base62Digits, 13) + "\n", "curl -u", "cookie: ab=c;", "user-", "author ", "00000000: ", "bearer ", "AKIA", ":AA", "hooks.slack.com/", `"login"`, "password: ", "LLM|1|",
		"6b ", "6b 6b 6b 6b 6b x ", "admin:", "login ", "AUTH ", "htpasswd -",
		" -p ", "a,password\n", "insert into a(", `"kty`, "mnemonic ", ":5432:", "@tcp(", "PDO(", `token":{`, `token">`, "password :", "a:$6$", "密码:", "secret(", "token " + randomString(base62Digits, 13) + " ",
	} {
		text := strings.Repeat(fragment, 1<<19/len(fragment))
		b.Run(fragment, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				finder.Find(text)
			}
		})
	}
}
