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
	} {
		if got, matches := Redact(line); got != line || matches != nil {
			t.Errorf("%s became %s", line, got)
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	for b.Loop() {
		Redact(`cd services/api && go test -run TestTokenRefresh ./internal/auth/... 2>&1 | tail -20`)
	}
}
