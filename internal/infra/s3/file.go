package s3

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/minio/minio-go/v7"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
)

// A file is fetched in blocks. It keeps a few, since a workbook is read in several places at once.
const (
	blockSize       = 512 << 10
	maxCachedBlocks = 4
)

// Open returns a file whose reads fail once ctx has ended, or the key holds something else.
func (b *Bucket) Open(ctx context.Context, key string) (blob.File, error) {
	if err := blob.CheckKey(key); err != nil {
		return nil, err
	}
	info, err := b.api.StatObject(ctx, b.name, b.object(key), minio.StatObjectOptions{})
	if err != nil {
		return nil, readError(key, err)
	}
	content := &blockCache{fetch: func(start int64) ([]byte, error) {
		data := make([]byte, min(blockSize, info.Size-start))
		return data, readError(key, b.readRange(ctx, b.object(key), info.ETag, start, data))
	}}
	return file{io.NewSectionReader(content, 0, info.Size)}, nil
}

func (b *Bucket) readRange(ctx context.Context, object, etag string, start int64, into []byte) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	var options minio.GetObjectOptions
	options.Set("Range", fmt.Sprintf("bytes=%d-%d", start, start+int64(len(into))-1))
	options.Set("If-Match", `"`+etag+`"`)
	body, _, _, err := b.api.GetObject(ctx, b.name, object, options)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.ReadFull(body, into)
	return err
}

func readError(key string, err error) error {
	switch {
	case err == nil:
		return nil
	case minio.ToErrorResponse(err).Code == minio.NoSuchKey:
		return fmt.Errorf("read %s: %w", key, blob.ErrNotFound)
	}
	return fmt.Errorf("read %s: %v", key, err) //nolint:errorlint // A lost connection's io.EOF must not pass for the end of the file.
}

type file struct{ *io.SectionReader }

func (file) Close() error { return nil }

// blockCache reads a file through its most recent blocks. The section reader keeps reads within the file's size.
type blockCache struct {
	fetch func(start int64) ([]byte, error)
	mutex sync.Mutex
	// recent has the block that was used last at its end.
	recent []block
}

type block struct {
	start int64
	data  []byte
}

func (b *blockCache) ReadAt(into []byte, offset int64) (read int, _ error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for read < len(into) {
		at := offset + int64(read)
		found, err := b.block(at - at%blockSize)
		if err != nil {
			return read, err
		}
		read += copy(into[read:], found.data[at%blockSize:])
	}
	return read, nil
}

func (b *blockCache) block(start int64) (block, error) {
	if i := slices.IndexFunc(b.recent, func(cached block) bool { return cached.start == start }); i >= 0 {
		found := b.recent[i]
		b.recent = append(slices.Delete(b.recent, i, i+1), found)
		return found, nil
	}
	data, err := b.fetch(start)
	if err != nil {
		return block{}, err
	}
	if len(b.recent) == maxCachedBlocks {
		b.recent = slices.Delete(b.recent, 0, 1)
	}
	fetched := block{start: start, data: data}
	b.recent = append(b.recent, fetched)
	return fetched, nil
}
