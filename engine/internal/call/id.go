package call

import "github.com/universal-agent-harness/uah/plugins/secrets"

const maxID = 200

// keptID returns the runtime's id for the call, or nothing if it is too long for one or holds a secret.
func (c Call) keptID() string {
	if len(c.ID) > maxID {
		return ""
	}
	if _, found := secrets.Redact(c.ID); len(found) > 0 {
		return ""
	}
	return c.ID
}
