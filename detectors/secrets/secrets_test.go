package secrets

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

func TestFind_CredentialsAndLookAlikes(t *testing.T) {
	checkAnnotated(t, Find, []string{
		"DB_HOST=db.test\nDB_PASSWORD=«PASSWORD:Vn3quiet8Lk2»",
		"remember «HF_TOKEN:hf_" + "INVENTED0000INVENTED11»",
		"export GH_TOKEN=«GITHUB_TOKEN:ghp_" + randomString(base62Digits, 36) + "» && make",
		`{"out":"a\n«GITHUB_TOKEN:ghp_` + randomString(base62Digits, 36) + `»\n"}`,
		"OPENAI_API_KEY=«API_KEY:invented0000value22»",
		"curl -d 'db_password=«PASSWORD:Vn3quiet8Lk2»' https://h.test/in",
		`{\"client_secret\": \"«SECRET:` + randomString(base62Digits, 30) + `»\"}`,
		"tool --api-key «API_KEY:" + randomString(hexDigits, 32) + "» --verbose",
		`-H "Authorization: Bearer «TOKEN:` + randomString(base62Digits, 30) + `»"`,
		"postgres://app:«PASSWORD:p@ss/W0rd9x»@db.test:5432/app",
		"POSTGRES_PASSWORD=‹PASSWORD:postgres›",
		"db:\n  password: ‹PASSWORD:postgres›\n",
		"the password for the staging box is ‹PASSWORD:Vn3quiet8Lk2›.",
		"mysql -u root -p«PASSWORD:Vn3quiet8Lk2» app",
		"curl -u admin:«PASSWORD:Vn3quiet8Lk2» https://h.test",
		`https://hooks.slack.com\/services\/«SLACK_WEBHOOK:T0AAA/B0BBB/` + randomString(base62Digits, 24) + "»",
		`"https://discord.com/api/webhooks/1234/" + "«DISCORD_WEBHOOK:` + randomString(base62Digits, 68) + `»"`,
		"«PRIVATE_KEY:-----BEGIN RSA PRIVATE" + " KEY-----\n  2\t" + randomString(base62Digits, 64) + "\n  3\t" + randomString(base62Digits, 63) + "»\n[cut]",
		`{"chatgpt_account_id": "‹ACCOUNT_ID:11111111-2222-4333-8444-555555555555›"}`,
		"billed to ‹ACCOUNT_ID:org-Invent00Invent11Invent22› today",
		"echo 'root:«PASSWORD:Vn3quiet8Lk2»' | chpasswd; get(url, auth=('me', '‹PASSWORD:Vn3quiet8Lk2›'))",
		"| DB_PASSWORD | `«PASSWORD:Vn3quiet8Lk2»` |\nHere is my API key: «API_KEY:Vn3quiet8Lk2»",
		"htpasswd -bc .htpasswd bob «PASSWORD:Vn3quiet8Lk2» && htpasswd -nbB -C 10 bob '«PASSWORD:Wm4quiet7Lk2»' > f",
		"127.0.0.1:6379> auth ‹PASSWORD:foobared›\nAUTH default «PASSWORD:Vn3quiet8Lk2»\r\nsend AUTH «PASSWORD:Wm4quiet7Lk2» first",
		`get(url, auth=("me", "‹PASSWORD:Vn3quiet8Lk2Wm4›... [truncated]`,
		"openssl rsa -passin pass:‹PASSWORD:hunter2› -in a\nredis> AUTH «PASSWORD:Vn3quiet8Lk2» [truncated]",
		"USER: bob\nPASS: ‹PASSWORD:" + randomString(base62Digits, 18) + "›\nConfig::API_KEY = '«API_KEY:Vn3quiet8Lk2»'",
		"- name: API_TOKEN\n  value: «TOKEN:Vn3quiet8Lk2»",

		"self.password = password2\n/etc/passwd:root:x:0:0\nASIAPACIFICREGIONONE\nsecret: my-tls-secret",
		"htpasswd -c .htpasswd alice2024; htpasswd -b f bob $PW\n250-AUTH PLAIN XOAUTH2 CRAM-MD5\nNOAUTH Authentication required",
		`"pattern":"arn:aws:secretsmanager:[a-z0-9-]+:secret:[a-zA-Z0-9-_/]+"`,
		"PASS: gdb.cp/pr9631.exp: print\n--- PASS: TestX25519KZg4Vq7b (0.00s)\nkeyHex: pkcs8Ed25519PrivateKeyHex,",
		`"AWS::KMS::ReplicaKey": "` + randomString(hexDigits, 16) + `"`,
		"the --password option, or --passphrase with a file; password = utf8_to_utf16_dup(v); private_key: x25519.X25519PrivateKey",
		"key: linux-pip-" + randomString(hexDigits, 40),
		"GET /etc/passwd HTTP/1.1\nPrivateKey: testP256PrivateKey,\npassword = '%s:%s' % pair",
		`{"promptKey": "` + randomString(hexDigits, 8) + `-9d3f-4e8b-a6c5-1f2e3d4c5b6a", "js-tokens": "4.0.0"}`,
		"API_KEY=<fill-me-in>\nMAX_TOKENS=40960000\nTOKEN_FILE=/run/tok/current\nGPG_KEY=" + randomString(hexDigits, 16),
		"sort_key=\"order9line2\"\nSERVICE_TOKEN=${SERVICE_TOKEN}\nPWD=/app",
		`curl -H "Authorization: Bearer $OPENAI_API_KEY" http://localhost:8080/a@b`,
		"from huggingface_hub import hf_hub_download; HF_TOKEN=hf_...",
		"password = request.form['password']\nconnect(password=db_password, token=self.token)",
		"def login(password: str, token: Optional[str] = None):",
		`print("password=" + password + "!")`,
		"sk-ecdsa-sha2-nistp256@openssh.com task-queue-worker-0123456789",
		"-----BEGIN PRIVATE" + " KEY-----\n...\n-----END PRIVATE KEY-----",
		`{"view": "org-chart", "note": "user-supplied", "eos_token": "<|im_end|>"}`,
	})
}

func TestFind_CommandArgumentWithStringPrefix(t *testing.T) {
	checkAnnotated(t, Find, []string{
		`net user r"bob"`,
		`AUTH b'«PASSWORD:Vn3quiet8Lk2»'`,
		`htpasswd -b f @"bob" «PASSWORD:Vn3quiet8Lk2»`,
	})
}

// A new line in formats.txt needs no test case of its own.
func TestFind_EveryTokenFormat(t *testing.T) {
	var examples []string
	for _, prefix := range tokenformat.Prefixes() {
		alphabet := strings.Map(func(r rune) rune {
			if !prefix.Format.Alphabet.Has(byte(r)) {
				return -1
			}
			return r
		}, base62Digits)
		examples = append(examples, "use «"+prefix.Format.Kind+":"+prefix.Text+randomString(alphabet, prefix.Format.TypicalLen)+"» here")
	}
	checkAnnotated(t, Find, examples)
}
