package paths

import (
	"errors"
	"os"
	"path/filepath"
)

// What the user's state folder holds.
const (
	Servers     = "servers"      // the sockets of the resident servers
	Worktrees   = "worktrees"    // for each worktree, what must outlive "git clean -x"
	Pauses      = "pauses"       // a second mark of each pause
	Snapshots   = "snapshots"    // for each worktree, what undo needs
	Sessions    = "sessions"     // the worktree in which each session began
	Records     = "records"      // how far each worktree's commits have been recorded
	Policies    = "policies"     // verified copies of policy bundles
	Launches    = "launches"     // each running command's channel, and its stand-ins for served programs
	Confinement = "confinement"  // the proved tier, and which processes belong to which session
	Collectors  = "collectors"   // until when each telemetry collector has asked to be left alone
	Outside     = "outside"      // the journal of calls made in no repository
	Installed   = "install.json" // what uah init changed in the user's own settings
	Uninstalled = "uninstalled"  // the journals of repositories that no longer use uah
)

// What a worktree's folder of the user's state holds.
const (
	JournalHead = "journal-head"     // how far its journal had come
	Origin      = "origin"           // the other worktree whose session was last at work in it
	Sources     = "sources"          // its copies of MCP servers' resources
	LargeFiles  = "large-files.json" // the hashes of its large untracked files
)

// What the user's configuration folder holds.
const (
	Approvers   = "approvers" // the keys that the user trusts to approve
	EvidenceKey = "evidence"  // the default signing key, as evidence.key and evidence.pub
)

// Plugins holds compiled plugins, in the user's cache folder.
const Plugins = "plugins"

// folder is uah's name in each of the user's folders.
const folder = "uah"

// UserState returns a path in the folder for what uah must remember outside any worktree.
func UserState(name ...string) (string, error) {
	home, _ := os.UserHomeDir() // a missing one is reported below, if it is needed
	return UserStateOf(os.Getenv("XDG_STATE_HOME"), home, name...)
}

// UserStateOf is [UserState] for another process's XDG_STATE_HOME and HOME.
func UserStateOf(stateHome, home string, name ...string) (string, error) {
	if !filepath.IsAbs(stateHome) {
		stateHome = filepath.Join(home, ".local", "state")
	}
	if !filepath.IsAbs(stateHome) {
		return "", errors.New("there is no home folder: set HOME")
	}
	return filepath.Join(stateHome, folder, filepath.Join(name...)), nil
}

// UserConfig returns a path in the folder for the user's keys and settings.
func UserConfig(name ...string) (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, folder, filepath.Join(name...)), nil
}

// UserCache returns a path in the folder for what uah can make again.
func UserCache(name ...string) (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, folder, filepath.Join(name...)), nil
}

// UserVariables lists the environment variables, besides HOME, that move the user's folders.
func UserVariables() []string {
	return []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"}
}

// UserFolders lists every folder that uah may use for a user with this home and environment, on any system.
func UserFolders(home string, getenv func(string) string) []string {
	var folders []string
	for _, dir := range []string{".config", ".cache", ".local/state", "Library/Application Support", "Library/Caches", "AppData/Roaming", "AppData/Local"} {
		folders = append(folders, filepath.Join(home, dir, folder))
	}
	for _, name := range UserVariables() {
		if dir := getenv(name); filepath.IsAbs(dir) {
			folders = append(folders, filepath.Join(dir, folder))
		}
	}
	return folders
}
