package cycle

import (
	"log"
	"os"
	"testing"
)

// TestMain keeps the checkpoints' contents out of the user's own state.
func TestMain(m *testing.M) {
	state, err := os.MkdirTemp("", "uah-state")
	if err == nil {
		err = os.Setenv("XDG_STATE_HOME", state)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(state)
	m.Run()
}
