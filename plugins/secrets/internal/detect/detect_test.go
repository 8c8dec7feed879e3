package detect

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"
)

// draw returns random text that matches a pattern.
func draw(r *rand.Rand, pattern string) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return drawFrom(r, tree)
}

func drawFrom(r *rand.Rand, node *syntax.Regexp) string {
	var out strings.Builder
	times := 1
	switch node.Op {
	case syntax.OpLiteral:
		return string(node.Rune)
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(node.Rune); i += 2 {
			for c := node.Rune[i]; c <= node.Rune[i+1]; c++ {
				members = append(members, c)
			}
		}
		return string(members[r.IntN(len(members))])
	case syntax.OpAlternate:
		return drawFrom(r, node.Sub[r.IntN(len(node.Sub))])
	case syntax.OpRepeat:
		times = max(node.Min, node.Max)
	case syntax.OpPlus:
		times = 11
	case syntax.OpStar, syntax.OpQuest:
		times = 0
	}
	for range times {
		for _, sub := range node.Sub {
			out.WriteString(drawFrom(r, sub))
		}
	}
	return out.String()
}

// fill replaces each «pattern» with text drawn from it, and returns the last such text too.
func fill(r *rand.Rand, template string) (text, value string) {
	for {
		before, rest, found := strings.Cut(template, "«")
		if !found {
			return text + template, value
		}
		pattern, after, _ := strings.Cut(rest, "»")
		value = draw(r, pattern)
		text, template = text+before+value, after
	}
}

func TestEveryProviderTokenIsFoundWhereverItStands(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	kinds := map[string]bool{}
	tries, misses := 0, 0
	for _, row := range &tokens {
		kinds[row.kind] = true
		for clue := range strings.SplitSeq(row.clues, " ") {
			missed := 0
			for _, place := range []string{"§", `x = "§";`, "see §, then", `"a\n§\n"`, "/?a%3D§&b", "<v>§</v>", "\x00§\x00"} {
				token := clue + draw(r, row.pattern)
				if strings.Contains(row.pattern, "‸") {
					token = strings.Replace(draw(r, row.pattern), "‸", clue, 1)
				}
				text := strings.Replace(place, "§", token, 1)
				found := Find(text, Certain)
				if len(found) != 1 || found[0].Kind != row.kind || text[found[0].Start:found[0].End] != token {
					t.Logf("%s in %s: got %v", row.kind, text, found)
					missed++
				}
				tries++
			}
			if misses += missed; missed > 1 {
				t.Errorf("%s after %q was missed %d times", row.kind, clue, missed)
			}
		}
	}
	if misses*500 > tries || len(kinds) < 80 {
		t.Errorf("missed %d of %d tokens of %d kinds", misses, tries, len(kinds))
	}
}

func TestSecretsAreFoundByTheirSurroundings(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	const key, word = "«" + b62 + "{32}»", "«[A-Za-z0-9!#%*^]{18}»"
	const pem = "PRIVATE" + " KEY-----"
	for template, kind := range map[string]string{
		`API_KEY=` + key: "generic-secret",
		`export SERVICE_TOKEN=«[0-9a-f]{40}» # live`:                        "generic-secret",
		`  "clientSecret": "` + key + `",`:                                  "generic-secret",
		`const apiKey: string = '` + key + `';`:                             "generic-secret",
		`const SECRET: &str = "` + key + `";`:                               "generic-secret",
		`var authToken string = "` + key + `"`:                              "generic-secret",
		`secret := []byte("` + key + `")`:                                   "generic-secret",
		`'api_key' => '` + key + `',`:                                       "generic-secret",
		`config["access_token"] = "` + key + `"`:                            "generic-secret",
		`os.getenv("API_KEY", "` + key + `")`:                               "generic-secret",
		`process.env.API_KEY || "` + key + `"`:                              "generic-secret",
		`define('AUTH_KEY', '` + key + `');`:                                "generic-secret",
		`#define API_KEY "` + key + `"`:                                     "generic-secret",
		`ENV API_TOKEN ` + key:                                              "generic-secret",
		`T=${API_TOKEN:-` + key + `}`:                                       "generic-secret",
		"API_KEY =\n    \"" + key + `"`:                                     "generic-secret",
		"token: >-\n  " + key:                                               "generic-secret",
		"- name: API_TOKEN\n  value: " + key:                                "generic-secret",
		"variable \"api_key\" {\n  default = \"" + key + `"`:                "generic-secret",
		`<string name="maps_api_key">` + key + `</string>`:                  "generic-secret",
		`//registry.test/:_authToken=«` + uuid + `»`:                        "generic-secret",
		`SECRET_KEY = 'django-«[a-z0-9!@#%^&*(_=+)-]{50}»'`:                 "generic-secret",
		`secret_key_base: «[0-9a-f]{128}»`:                                  "generic-secret",
		`https://api.test/v1?apikey=` + key + `&q=1`:                        "generic-secret",
		`aws_secret_access_key = «` + b64 + `{40}»`:                         "aws-credential",
		`DATADOG_APP_KEY: «[0-9a-f]{40}»`:                                   "datadog-credential",
		`DB_PASSWORD=` + word:                                               "password",
		`<password>` + word + `</password>`:                                 "password",
		`<add key="Password" value="` + word + `"/>`:                        "password",
		`"Server=db;Password=«` + b62 + `{16}»;Pooling=true"`:               "password",
		`db.setPassword("` + word + `")`:                                    "password",
		`machine host login me password ` + key:                             "password",
		`curl -u me:` + key + ` https://api.test`:                           "password",
		`Authorization: Bearer ` + key:                                      "authorization-header",
		`{"Authorization": "Token ` + key + `"}`:                            "authorization-header",
		`postgres://app:«` + b62 + `{14}»@db.internal:5432/app`:             "url-password",
		`amqp://app:«` + b62 + `{9}/` + b62 + `{20}»@mq.internal/a`:         "url-password",
		`const key = "«` + b62 + `{31}[0-9]»"`:                              "generic-secret",
		`redis://:` + key + `@localhost`:                                    "url-password",
		`«M` + b62 + `{23}\.` + b62 + `{6}\.` + b62 + `{27}»`:               "discord-bot-token",
		"-----BEGIN " + pem + "\n«" + b64 + "{64}»\n-----END " + pem:        "private-key",
		`"-----BEGIN EC ` + pem + `\n«` + b64 + `{64}»\n«` + b64 + `{64}»"`: "private-key",
	} {
		missed := 0
		for range 200 {
			text, value := fill(r, template)
			found := Find(text, Likely)
			if len(found) != 1 || found[0].Kind != kind || !strings.Contains(text[found[0].Start:found[0].End], value) {
				if missed++; missed == 7 {
					t.Errorf("%s is often missed, as in %s: got %v", template, text, found)
				}
			}
		}
	}
}

func TestLookalikesAreNotFindings(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, template := range []string{
		"ghp_«x{36}»", "ghp_«(?:0123456789){3}»abcdef", "ghp_«(?:a1b2c3d4e5f6){3}»", "sk-ant-«your-api-key-goes-right-here-in-this-place»",
		"AKIA«IOSFODNN7EXAMPLE»", "sk_test_«4eC39HqLyjWDarjtT1zd»p7dc", "hooks.slack.com/services/T0«[A-Z]{8}»/B0«[A-Z]{8}»/«X{24}»",
		"npm_«ThisIsALongIdentifierWithThirtySixCh»", "task-«[0-9a-f]{40}»", "«[A-Z]{50}»/AKIA«[A-Z]{16}»/«[a-z]{50}»",
		`api_key = "YOUR_API_KEY_HERE"`, `api_key = "<insert key>"`, `password = "${DB_PASSWORD}"`, `password: "{{ vault_db_password }}"`,
		`password = os.environ["DB_PASSWORD"]`, `token = parseOAuth2Token(r)`, `secret: hmac128Key2Bytes,`, `a.pass = []byte(*password)`,
		`password = "password123"`, `password: "Enter your password"`, `PASSWORD=changeme`, `secretName: prod-db-credentials-v2`,
		`token_url = "https://login.test/oauth2/v4/token"`, `key = "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"`,
		`"js-token": "sha512-«` + b64 + `{86}»=="`, `password = "$2b$12$«` + b62 + `{53}»"`, `key: «[0-9a-f]{40}»`,
		`public_key = "«` + b62 + `{44}»"`, `nextPageToken: "«` + b62 + `{30}»"`, `key_id = "«` + b62 + `{30}»"`,
		`publicKeyToken="«[0-9a-f]{16}»"`, `STRIPE_KEY=pk_live_«` + b62 + `{24}»`, `token = "0x«[0-9a-f]{40}»"`,
		`#define ON_TOKEN 0x00000040UL`, `passwd 1:4.13+dfsg1-1+deb12u1`, `SigningKey: "kms:key-id=«` + uuid + `»"`,
		`[![ci](https://ci.test/a.svg?style=flat&token=«[0-9a-f]{40}»)]`, `Password *A2aV1PasswordOAuthFlow`, `steps/get-token:«[0-9a-f]{24}»`,
		`postgres://user:password@localhost/db`, `amqp://guest:guest@rabbit:5672`, `https://user:${TOKEN}@git.test`, `mysql://%s:%s@tcp(%s)/db`,
		`https://«[0-9a-f]{32}»@o1.ingest.sentry.io/2`, `password: cGFzc3dvcmQxMjM=`, `Authorization: Basic dXNlcjpwYXNzd29yZA==`,
		`if strings.HasPrefix(s, "-----BEGIN «RSA PRIVATE KEY»-----") {`, "-----BEGIN «PRIVATE KEY»-----\nMIIE«" + b62 + "{60}»...\n",
		"-----BEGIN PUBLIC KEY-----\n«" + b64 + "{64}»\n-----END PUBLIC KEY-----",
	} {
		if text, _ := fill(r, template); len(Find(text, Likely)) > 0 {
			t.Errorf("%s: got %v", text, Find(text, Likely))
		}
	}
}

func TestEncodingsAreSeenThrough(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	plain, _ := fill(r, "# settings of the deployment, for the nightly job\nremote = ghp_«"+b62+"{36}»\n")
	once := base64.StdEncoding.EncodeToString([]byte(plain))
	for name, wrapped := range map[string]string{
		"base64":   once,
		"twice":    base64.StdEncoding.EncodeToString([]byte(once)),
		"url-safe": base64.RawURLEncoding.EncodeToString([]byte(plain)),
		"folded":   once[:76] + "\n  " + once[76:],
		"hex":      hex.EncodeToString([]byte(plain)),
	} {
		found := Find("data: "+wrapped+"\n", Certain)
		if len(found) != 1 || found[0].Kind != "github-token" || found[0].Encoding == "" || found[0].End != len("data: "+wrapped) {
			t.Errorf("%s: got %v", name, found)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{`password="a\`, "curl -u a:", "x://a:b@", "BEGIN PRIVATE KEY-", "<token>", "Authorization: Basic ", "key: >\n", "kind: Secret\ndata:\n a: b", `{"kty"`, "echo a|chpasswd", "<key>token</key><string>", "a,password\n\"b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range [][]Match{FindUnmarked(text), FindInFile("a.csv", text, Possible), FindInFile(".pgpass", text, Possible)} {
			done := 0
			for _, m := range found {
				if m.Start < done || m.End <= m.Start || m.End > len(text) || m.Kind == "" {
					t.Fatalf("%+v is out of place", m)
				}
				done = m.End
			}
		}
	})
}
