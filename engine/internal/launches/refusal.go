package launches

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/launch"
)

// maxShown keeps a refusal from flooding the model. The journal has every denial.
const maxShown = 8

// What programs try as a matter of course and do without, as "ACCESS TARGET" globs.
// The first are not worth a record. The second are journalled, and shown only if the command fails.
var (
	unnoted = []string{
		"write **/__pycache__", "write **/__pycache__/**", "write /proc/**", "write /sys/**", "write /dev/**",
		"socket /{var/,}run/{nscd,systemd}/**", "socket /var/lib/sss/**", "socket /dev/log", "read **/.agentic-cycle",
	}
	routine = []string{
		"{read,write} ~/.*history*", "read ~/.{netrc,npmrc,yarnrc.yml}", "connect udp", "socket **/{bus,system_bus_socket}", "socket @**",
		"write ~/.config/configstore/**", "write ~/.config/configstore", "write ~/.rustup",
	}
)

// Refusal is what one command was denied, sorted by what a person can do about it.
type Refusal struct {
	// Denied is for the journal, and Askable holds those that an approval could give.
	Denied, Askable []journal.Denial

	shown   []string
	profile []string
}

// Explain sorts a command's denials. Their paths are what the launcher saw, so they only ever explain.
func Explain(ctx context.Context, site *plan.Site, decided *plan.Decided, denials []launch.Denial, failed bool) Refusal {
	var r Refusal
	for _, d := range denials {
		denial := journal.Denial{Access: d.Access, Target: d.Target}
		if filepath.IsAbs(d.Target) {
			denial.Target = site.Name(d.Target)
		}
		if denial.Target = home.Redact(denial.Target); isAmong(unnoted, denial) || slices.Contains(r.Denied, denial) {
			continue
		}
		if r.Denied = append(r.Denied, denial); !failed && isAmong(routine, denial) {
			continue
		}
		note := unchangeable(ctx, site, decided, d)
		r.shown = append(r.shown, strings.TrimSpace(fmt.Sprintf("%s %s %s", verbs[d.Access], printable(denial.Target), note)))
		if note != "" {
			continue
		}
		if d.Access == "write" {
			denial.Target = site.Name(wholeOf(d.Target))
		}
		if !slices.Contains(r.Askable, denial) {
			r.Askable = append(r.Askable, denial)
		}
	}
	r.profile = profileLines(decided, r.Askable[:min(len(r.Askable), maxShown)])
	return r
}

var verbs = map[string]string{
	"read": "reading", "write": "writing", "create": "writing", "socket": "connecting to", "connect": "connecting to",
	"host": "reaching", "signal": "signalling process", "credentials": "the credentials of",
}

func isAmong(globs []string, d journal.Denial) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		access, target, _ := strings.Cut(glob, " ")
		return doublestar.MatchUnvalidated(access, d.Access) && doublestar.MatchUnvalidated(target, d.Target)
	})
}

// unchangeable says why neither an approval nor a grant in the profile would give a denial, or is "".
func unchangeable(ctx context.Context, site *plan.Site, decided *plan.Decided, d launch.Denial) string {
	result := decided.Result
	switch {
	case d.Access == "create":
		return "(protected; it is now " + printable(site.Name(d.MovedTo)) + ")"
	case d.Access == "signal":
		return "(no confined command of this worktree started it)"
	case d.Access == "host" && slices.ContainsFunc(decided.Input.Permissions.Hosts.Deny, func(glob string) bool { return doublestar.MatchUnvalidated(glob, d.Target) }):
		return "(the profile denies it)"
	case !filepath.IsAbs(d.Target):
		return ""
	case site.IsOwn(d.Target):
		return "(uah's own; no command may)"
	case site.Covers(ctx, result.Hide, d.Target):
		return "(the rules hide it)"
	case d.Access != "write":
		return ""
	}
	if goal := decided.Input.Goal; goal != nil && site.Covers(ctx, slices.Concat(goal.Frozen, goal.Exclude), d.Target) {
		return "(the goal freezes or excludes it)"
	}
	if site.Covers(ctx, result.Protect, d.Target) || site.Pins(ctx, result.Protect, d.Target) {
		return "(protected; a person can change it in their own terminal)"
	}
	if decided.Input.Reviewing && site.Covers(ctx, []string{"<worktree>"}, d.Target) {
		return "(the work is under review)"
	}
	return ""
}

// wholeOf returns the outermost absent folder on the way to a path, or else the path.
func wholeOf(path string) string {
	for !places.Exists(filepath.Dir(path)) {
		path = filepath.Dir(path)
	}
	return path
}

// profileLines returns the lines of the profile that would give these denials to every command.
// A line repeats what its list holds already, since it takes that list's place.
func profileLines(decided *plan.Decided, denials []journal.Denial) (lines []string) {
	if unknown := decided.Result.Unknown; len(unknown) > 0 {
		others := slices.DeleteFunc(slices.Clone(denials), func(d journal.Denial) bool { return d.Access != "read" && !strings.HasPrefix(d.Target, "~") })
		if len(others) < len(denials) {
			lines, denials = []string{fmt.Sprintf("permissions: programs: %q: 1", unknown[0])}, others
		}
	}
	in := decided.Input
	hostsField, hosts := "permissions: hosts: allow", in.Permissions.Hosts.Allow
	if len(hosts) == 0 && in.Call != nil && in.Call.Untrusted != nil { // A first list would shut out every other host.
		hostsField, hosts = "permissions: hosts: upload", in.Permissions.Hosts.Upload
	}
	for _, list := range []struct {
		access, field string
		items         []string
	}{
		{"read", "confine: read", in.Confine.Read}, {"write", "confine: write", in.Confine.Write},
		{"socket", "confine: sockets", in.Confine.Sockets}, {"host", hostsField, hosts},
	} {
		items := slices.Clone(list.items)
		for _, d := range denials {
			if d.Access == "write" {
				d.Target = folderToGrant(d.Target)
			}
			if d.Access == list.access && !slices.Contains(items, d.Target) && !strings.HasPrefix(d.Target, "@") {
				items = append(items, d.Target)
			}
		}
		if len(items) > len(list.items) {
			lines = append(lines, list.field+": "+strings.ReplaceAll(fmt.Sprintf("%q", items), `" "`, `", "`))
		}
	}
	return lines
}

// sharedFolders hold the files of many programs, some of which are later run or trusted.
const sharedFolders = "{~/.local/*,~/Library/*,/usr/*,/usr/local/*,/var/*,/home/*}"

// folderToGrant prefers a file's folder, since a program seldom writes one file only.
// It never offers a whole home, or a folder that many programs share.
func folderToGrant(name string) string {
	dir := filepath.Dir(name)
	narrow := strings.HasPrefix(dir, "~/") && !strings.HasPrefix(dir, "~/.") || strings.Count(dir, "/") > 1
	if narrow && !doublestar.MatchUnvalidated(sharedFolders, dir) {
		return dir
	}
	return name
}

func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Asked words what an approval would give.
func Asked(denials []journal.Denial) string {
	var parts []string
	for _, d := range denials {
		if d.Access == "connect" {
			parts = append(parts, "connecting to any host and port, such as "+printable(d.Target))
		} else {
			parts = append(parts, verbs[d.Access]+" "+printable(d.Target))
		}
	}
	return strings.Join(parts, "; ")
}

// Text tells the agent what was refused and what a person can do. The approval's id may be empty.
func (r Refusal) Text(approval string) string {
	if len(r.shown) == 0 {
		return ""
	}
	var lines []string
	for _, line := range r.shown[:min(len(r.shown), maxShown)] {
		lines = append(lines, "uah: the command's plan refused "+line)
	}
	if more := len(r.shown) - maxShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more: uah log --kind denial", more))
	}
	lead := "next: if the work needs that,"
	if len(r.profile) > 0 {
		lines = append(lines, lead+" a person can put in .uah/profile.cue: "+strings.Join(r.profile, ", "))
		lead = "or, for this call only,"
	}
	if approval != "" {
		lines = append(lines, lead+" ask a person to run: uah approve "+approval, "Then make exactly the same call again.")
	}
	return strings.Join(lines, "\n") + "\n"
}
