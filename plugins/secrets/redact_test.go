package secrets

import (
	"fmt"
	"strings"
	"testing"
)

func ExampleRedact() {
	text, matches := Redact("mysql --password=opensesame shop")
	fmt.Println(text, len(matches))
	// Output: mysql --password=[redacted:password] shop 1
}

func TestRedactHidesEvenWeakValues(t *testing.T) {
	for _, line := range []string{
		`psql --password § -h db`,
		`PGPASSWORD=§ psql`,
		`export API_TOKEN='§'`,
		`mysql -u root -p§ shop`,
		`sshpass -p § ssh host`,
		`docker login -u me -p § registry.test`,
		`redis-cli -a § ping`,
		`curl -u me:§ https://api.test`,
		`curl --user="me:§" https://api.test`,
		`curl -H "Authorization: Bearer §" https://api.test`,
		`curl -H 'Authorization: Basic §'`,
		`curl -H 'X-Api-Key: §' https://api.test`,
		`curl -H 'Cookie: theme=dark; id=§' https://api.test`,
		`curl 'https://api.test/?page=2&access_token=§&x=1'`,
		`curl -d '{"password":"§"}'`,
		`curl -d "{\"client_secret\": \"§\"}"`,
		`git clone https://me:§@git.test/repo`,
		`psql -c "ALTER USER me PASSWORD '§'"`,
		`mysql -e "CREATE USER me IDENTIFIED BY '§'"`,
		`kubectl create secret generic db --from-literal=password=§`,
		`java -Ddb.password=§ -jar app.jar`,
		`openssl rsa -passin pass:§`,
		`tool --password "two § words"`,
		`tool --password "§`,
		`gh secret set DEPLOY --body §`,
		`DB_PW=§ make migrate`,
		`tool --pw §`,
		`AZURE_DEVOPS_PAT=§ az pipelines run`,
		`echo § | docker login -u me --password-stdin`,
		`printf '%s\n' "§" | sudo -S true`,
		`sudo -S true <<< '§'`,
		`echo 'me:§' | sudo chpasswd`,
		`twine upload -u me -p § dist/a.whl`,
		`htpasswd -bc .htpasswd me § && true`,
		`smbclient //host/share -U me%§`,
		`curl --cookie "id=§" https://api.test`,
		`curl 'https://store.test/a?sv=2024&sig=§§%3D&sp=r'`,
		`curl 'https://store.test/a?X-Amz-Signature=§§'`,
		`migrate -database 'app:§@tcp(db:3306)/shop'`,
	} {
		got, _ := Redact(strings.ReplaceAll(line, "§", "tulip"))
		if strings.Contains(got, "tulip") || !strings.Contains(got, "[redacted:") {
			t.Errorf("%s became %s", line, got)
		}
		if again, _ := Redact(got); again != got {
			t.Errorf("a second pass turned %s into %s", got, again)
		}
	}
}

func TestRedactLeavesOrdinaryCommandsAlone(t *testing.T) {
	for _, line := range []string{
		`git commit -m "Fix the token parser and the password reset page"`,
		`git commit -m "auth: refresh the session"`,
		`git log --author=someone`,
		"# tests 3\n# pass 0\n# pass  12\nℹ pass 3\n",
		`git checkout 3f786850e387550fdab836ed7e6dc881de23001b`,
		`sort --key=2 data.txt`,
		`grep -rn password src/`,
		`grep -r token internal/lexer2/scan.go`,
		`grep -rn "password" config.yaml`,
		`cat src/auth/token.go docs/secrets.md`,
		`docker login --password-stdin -u me`,
		`docker run -p 8080:80 mysql:8`,
		`mysql -p shop`,
		`mkdir -p build && ssh -p 22 host`,
		`curl -H "Authorization: Bearer $TOKEN" https://api.test:8443/a@b`,
		`TOKEN=$(cat file) PASSWORD="${DB_PASSWORD}" make`,
		`tool --token-file /run/token --max-tokens=100 --auth=true`,
		`gh auth status`,
		`kubectl get secret db-v2 -o yaml`,
		`PWD=/home/me/project make`,
		`git clone ssh://git@git.test/repo`,
		`cat key.txt | docker login --password-stdin`,
		`echo "$PASSWORD" | sudo -S true`,
		`htpasswd -c .htpasswd me`,
		"if token:\n    return\n",
	} {
		if got, matches := Redact(line); got != line || matches != nil {
			t.Errorf("%s became %s", line, got)
		}
	}
}

func TestRedactUnmarkedHidesRandomWords(t *testing.T) {
	for _, line := range []string{
		`vault kv put secret/app value=§`, `deploy §`, `tool -k"§"`, `curl -b sid=§ https://api.test`, `tool --login me:§`,
		`curl https://hooks.test/notify/§7Kq2`, `curl 'https://fn.test/api?code=§7Kq2'`, `{"note": "use §\n"}`, `It is §.`,
	} {
		missed := 0
		for seed := range uint64(200) {
			secret := random(seed, 20)
			got, _ := RedactUnmarked(strings.ReplaceAll(line, "§", secret))
			if strings.Contains(got, secret[4:16]) {
				missed++
			}
			if again, _ := RedactUnmarked(got); again != got {
				t.Errorf("a second pass turned %s into %s", got, again)
			}
		}
		if missed > 8 {
			t.Errorf("%s kept %d of 200 secrets", line, missed)
		}
	}
	if got, _ := RedactUnmarked("tool me:" + "Xk9%mP2&" + "vL5q#"); got != "tool me:[redacted:random-word]" {
		t.Errorf("got %s", got)
	}
}

func TestRedactUnmarkedHidesHexadecimalKeys(t *testing.T) {
	const digits = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
	for _, size := range []int{32, 40, 48, 64} {
		for _, line := range []string{`deploy §`, `curl 'https://api.test/a?appid=§'`, `docker run -e SALT=§ app`, `git status; tool §`, `It is §.`} {
			got, _ := RedactUnmarked(strings.ReplaceAll(line, "§", digits[:size]))
			if again, _ := RedactUnmarked(got); strings.Contains(got, digits[8:20]) || again != got {
				t.Errorf("%s became %s, and then %s", line, got, again)
			}
		}
		for _, line := range []string{`git show §`, `{"pageId": "§"}`, `sha256sum app.tar is §`, `Reverts commit §.`} {
			line = strings.ReplaceAll(line, "§", digits[:size])
			if got, _ := RedactUnmarked(line); got != line {
				t.Errorf("%s became %s", line, got)
			}
		}
	}
}

func TestRedactUnmarkedKeepsIdsDigestsAndPaths(t *testing.T) {
	for _, line := range []string{
		`git diff 3f786850e3..387550fdab HEAD~3 3f786850e387550fdab836ed7e6dc881de23001b^`,
		`docker pull app@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08`,
		`grep sha512-§§== package-lock.json`, `grep h1:§§= go.sum`, `echo ssh-ed25519 AAAAC3Nza§§`,
		`kubectl logs 550e8400-e29b-41d4-a716-446655440000`,
		`go get golang.org/x/text@v0.0.0-20240101120000-4f9c2ab18d01`,
		`cat /tmp/tmp.§/out dist/index-§.js §.png build/§`,
		`go test -run 'TestParseOAuth2HTTPHeaderV2|TestX509' ./...`,
		`sed -E 's/[A-Za-z0-9]+/X/g' a && date +%Y-%m-%dT%H:%M:%SZ && git log --format=%H%x09%an%x09%cI`,
		`openssl s_client -cipher ECDHE-RSA-AES128-GCM-SHA256 -connect host:443`,
	} {
		line = strings.ReplaceAll(line, "§", random(1, 20))
		if got, _ := RedactUnmarked(line); got != line {
			t.Errorf("%s became %s", line, got)
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	for b.Loop() {
		Redact(`cd services/api && go test -run TestTokenRefresh ./internal/auth/... 2>&1 | tail -20`)
	}
}
