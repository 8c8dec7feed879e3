package paths

import "path/filepath"

// UserGates returns a path in the folder where confined gate commands have their scratch files and caches.
// It lies beside the user's state folder: commands may read it, and write only the part that they are given.
func UserGates(name ...string) (string, error) {
	state, err := UserState()
	if err != nil {
		return "", err
	}
	return filepath.Join(state+"-gates", filepath.Join(name...)), nil
}
