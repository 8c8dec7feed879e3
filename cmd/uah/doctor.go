package main

import (
	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

func init() {
	register("doctor", forDevelopers, "Check that each agent's hook really blocks.", &doctorCmd{})
}

type doctorCmd struct{ formatFlag }

func (doctorCmd) Help() string {
	return `It puts two probe calls to each installed hook. They are journalled, and never run. It exits 1 if anything is red.`
}

func (c doctorCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	diagnosis := install.Diagnose(in.ctx, w, version())
	return refusedIf(!diagnosis.Healthy, c.print(in, term.Diagnosis{Diagnosis: diagnosis}))
}
