package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	provedPrefix = "tier-"
	// lesserTierLife is how long a tier below Full is believed. Its cause may have been brief, or mended since.
	lesserTierLife = 10 * time.Minute
	provedLife     = 24 * time.Hour
)

// Available returns the best tier that canaries have proved for this program and user, since the machine started.
func Available() Tier {
	file := provedFile()
	switch tier := Tier(readSmall(file)); {
	case tier == Full, (tier == Basic || tier == None) && younger(file, lesserTierLife):
		return tier
	}
	tier, _ := Probe()
	return tier
}

// Probe tries the tiers afresh. It returns the best that works, and why no better one does.
func Probe() (Tier, string) {
	tier, why := Full, ""
	if err := prove(Full); err != nil {
		tier, why = Basic, err.Error()
		if err := prove(Basic); err != nil {
			tier, why = None, err.Error()
		}
	}
	remember(tier)
	return tier, why
}

// makeState returns a folder that every plan keeps read-only.
func makeState() (string, error) {
	folder, err := paths.UserState(paths.Confinement)
	if err != nil {
		return "", err
	}
	return folder, os.MkdirAll(folder, 0o700)
}

// provedFile is named after all that a proof depends on. A container or another sandbox shows in its namespaces and filters.
func provedFile() string {
	folder, err := paths.UserState(paths.Confinement)
	var program unix.Stat_t
	if err != nil || unix.Stat(self, &program) != nil {
		return ""
	}
	status := readSmall("/proc/self/status")
	setting := fmt.Sprintln(readSmall("/proc/sys/kernel/random/boot_id"), program.Dev, program.Ino, program.Ctim.Nano(), landlockVersion(), canBorrow(),
		os.Geteuid(), field(status, "CapEff"), field(status, "NoNewPrivs"), field(status, "Seccomp_filters"),
		targetOf("/proc/self/ns/user"), targetOf("/proc/self/ns/mnt"), readSmall("/proc/self/attr/current"))
	return filepath.Join(folder, fmt.Sprintf("%s%x", provedPrefix, hashOf(setting)))
}

// remember may fail, and then the next command proves the tier again.
func remember(tier Tier) {
	folder, err := makeState()
	if err != nil {
		return
	}
	for _, name := range namesIn(folder, -1) {
		if old := filepath.Join(folder, name); strings.HasPrefix(name, provedPrefix) && !younger(old, provedLife) {
			_ = os.Remove(old)
		}
	}
	_ = os.WriteFile(provedFile(), []byte(tier), 0o600)
}

func younger(file string, age time.Duration) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()) < age
}
