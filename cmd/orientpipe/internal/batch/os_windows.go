package batch

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// noBlock is not needed: folders hold no named pipes here.
const noBlock = 0

// heldElsewhere locks f until it is closed, unless another process has. A file system without locks says no.
func heldElsewhere(f *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

func diskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// changeMark differs after any write to f or its replacement, even if the modification time is put back.
func changeMark(f *os.File) (string, error) {
	var info struct { // FILE_BASIC_INFO
		created, accessed, written, changed int64
		attributes, _                       uint32
	}
	err := windows.GetFileInformationByHandleEx(windows.Handle(f.Fd()), windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	return fmt.Sprint(info.changed, info.created), err
}
