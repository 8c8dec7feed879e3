package paths

import "strings"

// CarriedPlugin returns where the WASM module with this SHA-256 is kept, once a policy bundle has brought it.
func CarriedPlugin(digest string) (string, error) {
	return UserState(Policies, Plugins, strings.ToLower(digest)+".wasm")
}
