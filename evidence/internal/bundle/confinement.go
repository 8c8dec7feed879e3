package bundle

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// maxListed is how many unconfined commands, and how many denials, are kept to be shown. All are counted.
const maxListed = 1000

const noTier = "none"

// tiers are the ways of confining a command, weakest first.
var tiers = []string{noTier, "runtime", "basic", "full"}

// Confinement is how the commands of a stretch were confined: agents' shell calls that ran, and gates' commands.
type Confinement struct {
	Commands int `json:"commands"`
	Confined int `json:"confined"`
	// Share is Confined over Commands, and 0 with no command.
	Share float64 `json:"share"`
	// Tier is the weakest at which anything ran, and "none" with no command. Tiers counts the commands at each.
	Tier  string         `json:"tier"`
	Tiers map[string]int `json:"tiers"`
	// Unlaunched counts the calls that ran with no launch, and Reported the gates' commands that another job ran.
	Unlaunched int `json:"unlaunched"`
	Reported   int `json:"reported"`
	// Denials counts what confined commands tried and were refused.
	Denials int `json:"denials"`
}

// Remark is a command, and why it ran unconfined or what it was denied.
type Remark struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Summary string    `json:"summary"`
	What    string    `json:"what"`
}

// Commands follows each command from its call to its launch.
type Commands struct {
	// Denied holds the earliest denials.
	Denied []Remark

	counted    Confinement
	unconfined []Remark
	// unlaunched holds the calls that have no launch yet, and latest the newest of them for each request.
	unlaunched map[int64]waitingCall
	latest     map[string]int64
	remarks    map[int64]Remark
	// gatePlans counts, by plan, the gates' launches since the last proof.
	gatePlans map[string]int
}

type waitingCall struct {
	request string
	// ran is false for a call that asked, until its result shows that the answer was yes.
	ran bool
}

func newCommands() Commands {
	return Commands{
		counted:    Confinement{Tiers: map[string]int{}},
		unlaunched: map[int64]waitingCall{}, latest: map[string]int64{}, remarks: map[int64]Remark{}, gatePlans: map[string]int{},
	}
}

// takeCall notes a call that may run code. One that passed unjudged is of no known kind, so it may.
func (c *Commands) takeCall(e Event, call callGist) {
	if call.probe || call.ownTool || !call.mayRun() {
		return
	}
	if kind := gjson.Get(call.input, "call.kind").Str; call.input != "" && kind != "shell" && kind != "code" {
		return
	}
	request := strings.Clone(call.request)
	c.unlaunched[e.Seq] = waitingCall{request, call.outcome == "allow" || call.unenforced}
	c.latest[request] = e.Seq
	if len(c.remarks) < maxListed {
		c.remarks[e.Seq] = remarkOn(e, "it has no launch")
	}
}

// takeResult notes that a call ran. If missed is set, the engine found that it should have had a launch.
func (c *Commands) takeResult(e Event, missed bool) {
	request := gjson.GetBytes(e.Payload, "request").Str
	seq, found := c.latest[request]
	if !found && !missed {
		return
	}
	if !found {
		seq = e.Seq
	}
	c.unlaunched[seq] = waitingCall{c.unlaunched[seq].request, true}
	if _, listed := c.remarks[seq]; missed && (listed || len(c.remarks) < maxListed) {
		remark := remarkOn(e, "it was to be confined, and ran with no launch")
		remark.Seq = seq
		c.remarks[seq] = remark
	}
}

func (c *Commands) takeLaunch(e Event) {
	fields := gjson.GetManyBytes(e.Payload, "for", "call", "tier", "why", "plan")
	purpose, call, tier, why, plan := fields[0].Str, fields[1].Int(), knownTier(fields[2].Str), fields[3].Str, fields[4].Str
	switch purpose {
	case "channel", "helper":
		// These are uah itself and git's own helpers, which a confined command may call.
		return
	case "call":
		if request := c.unlaunched[call].request; c.latest[request] == call {
			delete(c.latest, request)
		}
		delete(c.unlaunched, call)
		delete(c.remarks, call)
		c.count(tier)
	case "gate":
		c.gatePlans[plan]++
		c.count(tier)
	default:
		// A program that was served apart from its line is part of a command that is counted already.
		c.weaken(tier)
	}
	if tier == noTier {
		c.list(remarkOn(e, cmp.Or(why, "nothing confined it")))
	}
}

// takeProof counts the gates' commands that have no launch in the stretch, such as those of another job.
func (c *Commands) takeProof(e Event, result []byte) {
	for _, gate := range gjson.GetBytes(result, "gates").Array() {
		command := gate.Get("command")
		started := command.Get("exit").Exists() || command.Get("tier").Exists()
		reported := gate.Get("evidence").Str == "reported"
		if plan := command.Get("plan").Str; started && !reported && c.gatePlans[plan] > 0 {
			c.gatePlans[plan]--
			continue
		}
		if !started {
			continue
		}
		tier := knownTier(command.Get("tier").Str)
		c.count(tier)
		if reported {
			c.counted.Reported++
		}
		if tier == noTier {
			remark := remarkOn(e, "nothing confined it")
			remark.Summary = "gate " + gate.Get("name").Str
			c.list(remark)
		}
	}
	clear(c.gatePlans)
}

func (c *Commands) takeDenials(e Event) error {
	var denials journal.Denials
	if err := e.Decode(&denials); err != nil {
		return err
	}
	for _, denial := range denials.Denied {
		c.counted.Denials++
		if len(c.Denied) < maxListed {
			c.Denied = append(c.Denied, remarkOn(e, denial.Access+" "+denial.Target))
		}
	}
	return nil
}

func (c *Commands) count(tier string) {
	c.counted.Tiers[tier]++
	c.weaken(tier)
}

func (c *Commands) weaken(tier string) {
	if c.counted.Tier == "" || slices.Index(tiers, tier) < slices.Index(tiers, c.counted.Tier) {
		c.counted.Tier = tier
	}
}

func (c *Commands) list(remark Remark) {
	if len(c.unconfined) < maxListed {
		c.unconfined = append(c.unconfined, remark)
	}
}

// knownTier takes a tier that this uah does not know for none.
func knownTier(tier string) string { return tiers[max(0, slices.Index(tiers, tier))] }

// remarkOn copies and bounds what it keeps, so that the event's text can be let go.
func remarkOn(e Event, what string) Remark {
	const maxText = 1000
	fields := gjson.GetManyBytes(e.Payload, "time", "summary")
	keep := func(text string) string {
		return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxText)], ""))
	}
	return Remark{Seq: e.Seq, Time: fields[0].Time().UTC(), Summary: keep(fields[1].Str), What: keep(what)}
}

// Confinement sums up. A call that ran and never got a launch counts as unconfined.
func (c *Commands) Confinement() *Confinement {
	sum := c.counted
	sum.Tiers = maps.Clone(sum.Tiers)
	for _, call := range c.unlaunched {
		if call.ran {
			sum.Unlaunched++
			sum.Tiers[noTier]++
			sum.Tier = noTier
		}
	}
	for _, count := range sum.Tiers {
		sum.Commands += count
	}
	sum.Confined = sum.Commands - sum.Tiers[noTier]
	if sum.Commands == 0 {
		sum.Tier = noTier
	} else {
		sum.Share = float64(sum.Confined) / float64(sum.Commands)
	}
	return &sum
}

// Unconfined lists the earliest commands that nothing confined, in the journal's order.
func (c *Commands) Unconfined() []Remark {
	list := append([]Remark{}, c.unconfined...)
	for seq, remark := range c.remarks {
		if c.unlaunched[seq].ran {
			list = append(list, remark)
		}
	}
	slices.SortStableFunc(list, func(a, b Remark) int { return cmp.Compare(a.Seq, b.Seq) })
	return list[:min(len(list), maxListed)]
}
