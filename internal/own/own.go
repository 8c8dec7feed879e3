// Package own marks what a public package offers to the rest of uah alone.
//
// Go lets no folder import another's internal packages, so uah's folders must export what they share. Whatever
// takes a [Key] is no part of the promised API, and no other module can call it, since none can make a Key.
package own

// Key is the last argument of a function or method that may change in any release.
type Key struct{ _ struct{} }
