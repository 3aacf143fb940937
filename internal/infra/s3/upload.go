package s3

import (
	"context"
	"crypto/md5" //nolint:gosec // S3 checks a body against it.
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
)

// partSize is the least that S3 takes. With its 10,000 parts, a file can have 48 GB.
const partSize = 5 << 20

// part is the piece of an upload that is sent next. It waits on disk, since any number of uploads may be arriving slowly.
type part struct {
	file *os.File
	size int64
	// checksum stands in for a signature in chunks, which not every service reads.
	checksum string
}

// fill ends only at io.EOF. The library's own loop also takes io.ErrUnexpectedEOF for the end, and would store half of
// an upload that was cut off.
func (p *part) fill(content io.Reader) (err error) {
	sum := md5.New() //nolint:gosec // See the import.
	p.size, err = io.Copy(io.MultiWriter(io.NewOffsetWriter(p.file, 0), sum), io.LimitReader(content, partSize))
	p.checksum = base64.StdEncoding.EncodeToString(sum.Sum(nil))
	return err
}

func (p *part) content() io.Reader { return io.NewSectionReader(p.file, 0, p.size) }

// Put sends a small file in one request, and a large one in parts.
func (b *Bucket) Put(ctx context.Context, key string, content io.Reader) (int64, error) {
	if err := blob.CheckKey(key); err != nil {
		return 0, err
	}
	scratch, err := importing.ScratchFile()
	if err != nil {
		return 0, err
	}
	defer importing.Discard(scratch)
	first := part{file: scratch}
	if err := first.fill(content); err != nil {
		return 0, err
	}
	object, size := b.object(key), first.size
	if size == partSize {
		return b.putParts(ctx, object, &first, content)
	}
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	_, err = b.api.PutObject(ctx, b.name, object, first.content(), size, first.checksum, "", minio.PutObjectOptions{DisableContentSha256: true})
	return size, err
}

func (b *Bucket) putParts(ctx context.Context, object string, next *part, rest io.Reader) (size int64, err error) {
	upload, err := b.api.NewMultipartUpload(ctx, b.name, object, minio.PutObjectOptions{})
	if err != nil {
		return 0, err
	}
	defer func() {
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			defer cancel()
			_ = b.api.AbortMultipartUpload(ctx, b.name, object, upload) // Failing that, DropUnfinished will.
		}
	}()
	var parts []minio.CompletePart
	for number := 1; next.size > 0; number++ {
		ctx, cancel := context.WithTimeout(ctx, transferTimeout)
		sent, err := b.api.PutObjectPart(ctx, b.name, object, upload, number, next.content(), next.size,
			minio.PutObjectPartOptions{Md5Base64: next.checksum, DisableContentSha256: true})
		cancel()
		if err != nil {
			return 0, fmt.Errorf("upload part %d: %w", number, err)
		}
		parts = append(parts, minio.CompletePart{PartNumber: number, ETag: sent.ETag})
		size += next.size
		if err := next.fill(rest); err != nil {
			return 0, err
		}
	}
	_, err = b.api.CompleteMultipartUpload(ctx, b.name, object, upload, parts, minio.PutObjectOptions{})
	return size, err
}

// DropUnfinished lists the whole bucket's uploads, because MinIO finds none by a prefix.
func (b *Bucket) DropUnfinished(ctx context.Context, before time.Time) (err error) {
	for upload := range b.api.ListIncompleteUploads(ctx, b.name, "", true) {
		failure := upload.Err
		if strings.HasPrefix(upload.Key, b.prefix+"/") && upload.Initiated.Before(before) {
			failure = b.api.AbortMultipartUpload(ctx, b.name, upload.Key, upload.UploadID)
		}
		if minio.ToErrorResponse(failure).Code != minio.NoSuchUpload { // Another node may have dropped it first.
			err = errors.Join(err, failure)
		}
	}
	return err
}
