// Package fault holds the kinds of error that all floors share.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
)

// Recover turns a panic into an error with its stack, so that one input fails alone. Defer it.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
	}
}

// WithoutPath strips the operation and the path from an error of the file system.
func WithoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// SettingError says that one setting cannot be used.
type SettingError struct {
	// Setting is the name of the command's flag, which is the library's field in lower case.
	Setting string
	Err     error
}

func (e *SettingError) Error() string { return e.Setting + ": " + e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

// InSetting blames err, unless it is nil, on the setting of that name.
func InSetting(setting string, err error) error {
	if err == nil {
		return nil
	}
	return &SettingError{setting, err}
}

// CheckRange returns a *SettingError unless value lies from low to high.
func CheckRange[T int | float64](setting string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return &SettingError{setting, fmt.Errorf("%v is not between %v and %v", value, low, high)}
}

// WithFlag names the flag behind a setting that the library refused.
func WithFlag(err error) error {
	if _, ok := errors.AsType[*SettingError](err); ok {
		return fmt.Errorf("--%w", err)
	}
	return err
}
