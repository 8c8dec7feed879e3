// Package own marks what a public package offers to uah's own commands alone. Go lets no folder outside
// engine import its rooms, so these few entries are exported, and take a Key that no other module can make.
package own

// Key is the argument of an entry that is no part of the promised API.
type Key struct{ _ struct{} }
