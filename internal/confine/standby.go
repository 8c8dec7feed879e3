package confine

import (
	"os"
	"os/exec"
)

// Standby is a supervisor that loads while its command's plan is still being decided, which saves a fifth of a start.
// It has this process's folder and streams.
type Standby struct {
	tier   Tier
	loaded chan *launch // nil if it could not be started
}

// StandBy begins to load a supervisor. Exactly one of Run and Dismiss must follow, unless the program ends.
func StandBy(tier Tier) *Standby {
	s := &Standby{tier, make(chan *launch, 1)}
	go func() {
		var l *launch
		if tier == Full || tier == Basic {
			l, _ = newLaunch(&exec.Cmd{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, tier) // Run tries again, and says why.
		}
		s.loaded <- l
	}()
	return s
}

// Run is like the package's Run, for a command that has this process's folder and streams.
// If the supervisor is killed, so are this process's other children, unless they have a session of their own.
func (s *Standby) Run(cmd *exec.Cmd, plan Plan, tier Tier, started ...func(*Process)) (Result, error) {
	return run(started, func(caught <-chan struct{}) (*Process, error) {
		l := <-s.loaded
		if l == nil || tier != s.tier || cmd.Err != nil {
			l.dismiss()
			<-caught
			return Start(cmd, plan, tier)
		}
		return l.startAlone(cmd, plan, caught)
	})
}

// Dismiss ends the supervisor without a command.
func (s *Standby) Dismiss() { (<-s.loaded).dismiss() }
