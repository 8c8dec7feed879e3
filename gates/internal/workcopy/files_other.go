//go:build !linux

package workcopy

import (
	"errors"
	"os"
)

// Locate is not needed here: only Linux confines a gate's command.
func Locate(*os.File) (string, error) { return "", errors.ErrUnsupported }

func openExactly(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func link(*os.File, string) error { return errors.ErrUnsupported }
