// Package process runs a command in a group of its own, so that it can be ended with all that it started.
package process
