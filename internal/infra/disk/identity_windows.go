package disk

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// CreatedAt returns the zero time, since on this system a copy may keep its original's creation time.
func CreatedAt(string) time.Time { return time.Time{} }

func identityOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info)
	return fmt.Sprintf("file %d.%d", info.FileIndexHigh, info.FileIndexLow), err
}
