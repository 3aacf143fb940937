package segment

import "strings"

// Chunks double between these sizes. The longest text, of 1,000 characters, fits many times in the largest.
const minChunkBytes, maxChunkBytes = 256, 32 << 10

// dictionary stores texts end to end in chunks, so that a million names are not a million allocations, and growing it
// copies no text.
type dictionary struct {
	chunks   []*strings.Builder
	entries  []textSpan
	capacity int
}

type textSpan struct {
	chunk         uint32
	start, length uint16
}

// add returns the code of a new entry.
//
//nolint:gosec // Chunks are small, and there are no more texts than rows.
func (d *dictionary) add(text string) uint32 {
	last := len(d.chunks) - 1
	if last < 0 || d.chunks[last].Len()+len(text) > d.chunks[last].Cap() {
		chunk := new(strings.Builder)
		chunk.Grow(max(min(d.capacity, maxChunkBytes), minChunkBytes, len(text)))
		d.chunks = append(d.chunks, chunk)
		d.capacity += chunk.Cap()
		last++
	}
	d.entries = append(d.entries, textSpan{uint32(last), uint16(d.chunks[last].Len()), uint16(len(text))})
	d.chunks[last].WriteString(text)
	return uint32(len(d.entries) - 1)
}

// Len implements rule.Dictionary.
func (d *dictionary) Len() int { return len(d.entries) }

// Text implements rule.Dictionary.
func (d *dictionary) Text(code uint32) string {
	place := d.entries[code]
	return d.chunks[place.chunk].String()[place.start:][:place.length]
}

func (d *dictionary) bytes() int { return d.capacity + bytesPerText*cap(d.entries) }
