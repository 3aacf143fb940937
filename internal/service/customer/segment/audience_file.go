package segment

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// An audience is one file, so it is either complete or absent. The file holds the pages, each a store.List of its
// recipients' phones and values; then the index in JSON; then the index's offset in eight bytes.
const offsetBytes = 8

// A page ends at this many recipients, or when reading it would take this much memory.
const (
	recipientsPerPage = 5000
	pageMemory        = 2 << 20
	bytesPerItem      = 16
)

type audienceIndex struct {
	Size   int `json:"size"`
	Fields int `json:"fields"`
	// Columns is set for the rows of an import.
	Columns []store.Attribute `json:"columns,omitempty"`
	// Pages says where each page is and how many recipients it has.
	Pages []pageEntry `json:"pages"`
}

type pageEntry struct {
	Offset     int64 `json:"offset"`
	Bytes      int   `json:"bytes"`
	Recipients int   `json:"recipients"`
}

type audienceWriter struct {
	audienceIndex
	out     io.Writer
	written int64
	// page has the recipients since the last page ended.
	page       store.ListBuilder
	recipients int
}

// write stores an audience, and returns its size.
func (s *Segments) write(ctx context.Context, key string, header audienceIndex, each recipientSource) (int, error) {
	w := audienceWriter{audienceIndex: header}
	_, err := blob.Write(ctx, s.files, key, func(out io.Writer) error {
		w.out = out
		if err := each(w.add); err != nil {
			return err
		}
		return w.finish()
	})
	return w.Size, err
}

func (w *audienceWriter) add(items []string) error {
	w.page.Add(items)
	w.recipients++
	if w.recipients < recipientsPerPage && w.page.Bytes()+bytesPerItem*len(items)*w.recipients < pageMemory {
		return nil
	}
	return w.endPage()
}

func (w *audienceWriter) endPage() error {
	if w.recipients == 0 {
		return nil
	}
	size, err := w.page.Flush(w.out)
	w.Pages = append(w.Pages, pageEntry{Offset: w.written, Bytes: size, Recipients: w.recipients})
	w.written += int64(size)
	w.Size += w.recipients
	w.recipients = 0
	return err
}

func (w *audienceWriter) finish() error {
	if err := w.endPage(); err != nil {
		return err
	}
	if err := json.NewEncoder(w.out).Encode(w.audienceIndex); err != nil {
		return err
	}
	return binary.Write(w.out, binary.BigEndian, w.written)
}

type audienceReader struct {
	audienceIndex
	file blob.File
}

func openAudience(ctx context.Context, files blob.Store, key string) (*audienceReader, error) {
	file, err := files.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	r := &audienceReader{file: file}
	if err := r.readIndex(); err != nil {
		return nil, errors.Join(fmt.Errorf("read %s: %w", key, err), file.Close())
	}
	return r, nil
}

func (r *audienceReader) readIndex() error {
	end, err := r.file.Seek(-offsetBytes, io.SeekEnd)
	if err != nil {
		return err
	}
	var start int64
	if err := binary.Read(r.file, binary.BigEndian, &start); err != nil {
		return err
	}
	return json.NewDecoder(io.NewSectionReader(r.file, start, end-start)).Decode(&r.audienceIndex)
}

func (r *audienceReader) page(number int) ([]sms.Recipient, error) {
	if number < 0 || number >= len(r.Pages) {
		return nil, nil
	}
	entry, width := r.Pages[number], 1+r.Fields
	raw := make([]byte, entry.Bytes)
	if _, err := r.file.ReadAt(raw, entry.Offset); err != nil {
		return nil, err
	}
	return recipientsOf(store.List(raw).Items(entry.Recipients*width), r.Fields), nil
}

// recipientsOf splits a flat list in which each number is followed by its values.
func recipientsOf(items []string, fields int) []sms.Recipient {
	recipients := make([]sms.Recipient, 0, len(items)/(1+fields))
	for one := range slices.Chunk(items, 1+fields) {
		recipients = append(recipients, sms.Recipient{Phone: phone.Number(one[0]), Values: one[1:]})
	}
	return recipients
}
