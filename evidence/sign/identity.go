package sign

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

// The variables by which CI systems hand out an identity.
const (
	tokenVariable       = "SIGSTORE_ID_TOKEN"
	githubURLVariable   = "ACTIONS_ID_TOKEN_REQUEST_URL"
	githubTokenVariable = "ACTIONS_ID_TOKEN_REQUEST_TOKEN"

	identityTimeout = 30 * time.Second
)

// Identity gives an OIDC token. It is called at the moment of signing, since tokens are short-lived.
type Identity func(ctx context.Context) (token string, err error)

// FindIdentity returns the identity in given, which is a token or a file that holds
// one. When given is empty, it is the identity that the CI job runs under.
func FindIdentity(given string) (Identity, error) {
	address, bearer := os.Getenv(githubURLVariable), os.Getenv(githubTokenVariable)
	if given == "" {
		given = os.Getenv(tokenVariable)
	}
	switch {
	case given == "" && address != "" && bearer != "":
		return func(ctx context.Context) (string, error) { return githubToken(ctx, address, bearer) }, nil
	case given == "":
		return nil, errors.New("keyless signing found no identity\n" +
			"next: give --identity-token; in GitHub Actions grant id-token: write; in GitLab CI declare " + tokenVariable + " under id_tokens")
	}
	if text, err := readAtMost(given, maxKeyBytes); err == nil {
		given = string(cleanText(text))
	} else if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("read the identity token %s: %w", given, err)
	}
	if given = strings.TrimSpace(given); strings.Count(given, ".") != 2 || !strings.HasPrefix(given, "ey") {
		return nil, errors.New("the identity token is neither a JWT nor a file that holds one")
	}
	return func(context.Context) (string, error) { return given, nil }, nil
}

func githubToken(ctx context.Context, address, bearer string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	query := request.URL.Query()
	query.Set("audience", "sigstore")
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer "+bearer)
	client := http.Client{Transport: patientTransport}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct{ Value string }
	if json.NewDecoder(io.LimitReader(response.Body, maxKeyBytes)).Decode(&answer) != nil || answer.Value == "" {
		return "", fmt.Errorf("GitHub Actions answered %s, with no token", response.Status)
	}
	return answer.Value, nil
}

// Withdraw takes the means of signing out of this process's environment, so that
// the commands it runs do not inherit them. ref is what [Open] was given.
func Withdraw(ref string) {
	names := []string{PasswordVariable, tokenVariable, githubURLVariable, githubTokenVariable}
	if name, ok := strings.CutPrefix(ref, envScheme); ok {
		names = append(names, name)
	}
	for _, name := range names {
		_ = os.Unsetenv(name) // it fails only for a name that cannot be set
	}
}
