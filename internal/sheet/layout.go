package sheet

// layout is what a sheet says of its rows apart from their cells.
type layout struct {
	// filtered is set if a filter is at work on the sheet.
	filtered bool
	// date1904 is set if the workbook counts its days from 1904.
	date1904 bool
}

// area is a range of cells with its ends. Its lines count from 1, and its columns from 0.
type area struct{ top, bottom, left, right int }

// addMerge takes the merged ranges in any order.
func (l *layout) addMerge(area) error { return nil }

func (l *layout) Close() error { return nil }
