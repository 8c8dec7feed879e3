package plan

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAVariableIsSecretByItsNameOrItsValue(t *testing.T) {
	token := "ghp_" + "aB3xK9mQ2Zr7Tn4Vw" + "8Lc1Yd6Hf0Js5PgEu2W"
	for variable, want := range map[string]bool{
		"GITHUB_TOKEN=x": true, "AWS_SECRET_ACCESS_KEY=x": true, "AWS_ACCESS_KEY_ID=x": true, "OPENAI_API_KEY=x": true, "PGPASSWORD=x": true,
		"npm_config__authToken=x": true, "DOCKER_AUTH_CONFIG=x": true, "CI_JOB_JWT_V2=x": true, "SSH_AUTH_SOCK=/s": true, "DB_PASS=x": true,
		"INNOCENT=" + token: true, "DATABASE_URL=postgres://app:" + "s3cr3tPassw0rd@db.internal/app": true,

		"PATH=/bin": false, "PWD=/work": false, "GIT_AUTHOR_NAME=a": false, "XAUTHORITY=/x": false, "KEYBOARD=us": false,
		"TOKENIZERS_PARALLELISM=off": false, "USE_TOKEN=true": false, "MAX_OUTPUT_TOKENS=8000": false, "GIT_CONFIG_KEY_0=a.b": false,
		"DATABASE_URL=postgres://app:" + "app@localhost/test": false, "HTTPS_PROXY=http://me:" + "s3cr3tPassw0rd@proxy:3128": false,
	} {
		if got := isSecretVariable(variable); got != want {
			t.Errorf("%s: got %v", variable, got)
		}
	}
}

func TestSettingsAreSecretOnlyOnceTheyHoldACredential(t *testing.T) {
	file := filepath.Join(t.TempDir(), "settings")
	for text, want := range map[string]bool{
		"registry=https://mirror.example/npm\nalways-auth=true": false,
		"//r.example/:_authToken=${NPM_TOKEN}":                  false,
		"<password>${env.PASSWORD}</password>":                  false,
		"org.gradle.daemon=false":                               false,
		"//r.example/:_authToken=" + "abc":                      true,
		"\ufeff_auth = " + "abc\r\n":                            true,
		"<password>" + "abc</password>":                         true,
		"index-url = https://me:" + "abc@r.example/simple":      true,
		"npmAuthToken: " + "abc":                                true,
		"signingKey=" + "abc":                                   true,
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := holdsCredential(file); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
