package disk

import "golang.org/x/sys/windows"

// Space returns the free and total bytes of a folder's disk, within the user's quota.
func Space(folder string) (free, size float64, err error) {
	path, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return 0, 0, err
	}
	var available, total uint64
	err = windows.GetDiskFreeSpaceEx(path, &available, &total, nil)
	return float64(available), float64(total), err
}
