package disk

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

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
