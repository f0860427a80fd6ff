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

// busy reports whether an error may come from another program's hold on the file.
func busy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

// running reports whether a process of this machine may still exist.
func running(pid int) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err == nil {
		_ = windows.CloseHandle(process)
	}
	return !errors.Is(err, windows.ERROR_INVALID_PARAMETER)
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
