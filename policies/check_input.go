package policies

import (
	"errors"

	"github.com/universal-agent-harness/uah/internal/own"
)

// CheckInput fails if the layer's rules on a subject do not compile, or read a field that its input does not have.
func (l Layer) CheckInput(subject string, _ own.Key) error {
	c, err := compileTeam(l, Builtin().subjects())
	if err != nil {
		return err
	}
	var faults []error
	for _, finding := range checkTypes(l, subject, c.reachable(subject)) {
		faults = append(faults, finding)
	}
	return errors.Join(faults...)
}
