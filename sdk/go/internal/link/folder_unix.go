//go:build linux || darwin || freebsd

package link

import (
	"errors"
	"os"
	"syscall"
)

const diskReserve = 96 << 20 // bytes that saved output leaves free for results

func tryLock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errInUse
	}
	return err
}

func hasRoomForOutput(path string, size int) bool {
	var disk syscall.Statfs_t
	if syscall.Statfs(path, &disk) != nil || disk.Blocks == 0 {
		return true
	}
	block := uint64(disk.Bsize)
	return uint64(disk.Bavail)*block >= min(disk.Blocks*block*3/8, diskReserve)+uint64(size)
}
