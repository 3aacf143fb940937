package limit

// Size counts what is held.
func (m *Memory) Size() (windows, slots int) {
	for _, t := range m.tables {
		for _, element := range t.byKey {
			windows++
			slots += len(element.Value.(*counter).slots)
		}
	}
	return windows, slots
}
