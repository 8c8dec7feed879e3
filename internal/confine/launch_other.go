//go:build !linux

package confine

import (
	"errors"
	"os/exec"
	"syscall"
)

const onlyLinux = "only Linux can confine commands"

var passedOn = []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM}

// Available returns the best tier that works here.
func Available() Tier { return None }

// Probe returns the best tier that works here, and why no better one does.
func Probe() (Tier, string) { return None, onlyLinux }

type launch struct{}

func newLaunch(*exec.Cmd, Tier) (*launch, error) { return nil, errors.New(onlyLinux) }

func (*launch) start(*exec.Cmd, Plan) (*Process, error) { return nil, errors.New(onlyLinux) }

func (*launch) startAlone(*exec.Cmd, Plan, <-chan struct{}) (*Process, error) {
	return nil, errors.New(onlyLinux)
}

func (*launch) dismiss() {}
