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

// busy is false: an open file can be replaced here.
func busy(error) bool { return false }

// running reports whether a process of this machine may still exist.
func running(pid int) bool { return !errors.Is(unix.Kill(pid, 0), unix.ESRCH) }

func diskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

// changeMark differs after any write to f or its replacement, even if the modification time is put back.
func changeMark(f *os.File) (string, error) {
	var s unix.Stat_t
	err := unix.Fstat(int(f.Fd()), &s)
	return fmt.Sprint(s.Ctim.Nano(), s.Ino), err
}
