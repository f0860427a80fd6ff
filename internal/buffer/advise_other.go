//go:build !linux

package buffer

func advise([]byte) {}
