//go:build !(linux || darwin || freebsd)

package link

import (
	"errors"
	"os"
)

func tryLock(*os.File) error {
	return errors.New("a data folder needs Linux, macOS or FreeBSD")
}

func hasRoomForOutput(string, int) bool {
	return true
}
