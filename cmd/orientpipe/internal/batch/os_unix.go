//go:build unix

package batch

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// noBlock keeps the opening of a named pipe from waiting for a writer.
const noBlock = unix.O_NONBLOCK

// heldElsewhere locks f until it is closed, unless another process has. A file system without locks says no.
func heldElsewhere(f *os.File) bool {
	return errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func diskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

// changeMark differs after any write to f or its replacement, even if the modification time is put back.
func changeMark(f *os.File) (string, error) {
	var s unix.Stat_t
	err := unix.Fstat(int(f.Fd()), &s)
	return fmt.Sprint(s.Ctim.Nano(), s.Ino), err
}
