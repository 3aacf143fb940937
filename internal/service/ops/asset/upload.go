package asset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// MaxBytes is the size of the largest asset.
const MaxBytes = 20 << 20

const (
	maxAssets     = 10_000
	maxTotalBytes = 2 << 30
	maxNameLength = 255
	// http.DetectContentType looks no further.
	sniffedBytes = 512
)

// ErrTooLarge takes the limit in megabytes.
var ErrTooLarge = problem.Define(problem.TooLarge, "file_too_large", "an asset may have at most %d MB", "素材不得超过 %d MB")

var (
	errEmpty       = problem.Define(problem.Invalid, "file_empty", "the file is empty", "文件为空")
	errOwnerErased = problem.Define(problem.NotFound, "customer_not_found", "the customer was erased during the upload", "上传期间该客户已被删除")
	errFull        = problem.Define(problem.Conflict, "assets_full",
		"a merchant may keep %d assets of %d MB together; delete some first", "每个商户最多保存 %d 个素材、合计 %d MB，请先删除一些")
)

// Add stores a file in the library, with the name of its uploader.
func (s *Service) Add(ctx context.Context, merchant ident.Merchant, filename, by string, content io.Reader) (Asset, error) {
	return s.AddFor(ctx, merchant, 0, filename, by, content)
}

// AddFor is Add for a customer's own file, which is attached to them and erased with them. Customer 0 is the library.
func (s *Service) AddFor(ctx context.Context, merchant ident.Merchant, customer ident.ID, filename, by string, content io.Reader) (Asset, error) {
	if customer != 0 {
		if err := s.deps.Customers(ctx, merchant, customer); err != nil {
			return Asset{}, err
		}
	}
	if err := s.checkQuota(ctx, s.deps.DB, merchant, 1); err != nil { // Before the upload, which is the slow part.
		return Asset{}, err
	}
	start, err := io.ReadAll(io.LimitReader(content, sniffedBytes))
	if err != nil {
		return Asset{}, err
	}
	if len(start) == 0 {
		return Asset{}, errEmpty.New()
	}
	added := store.Asset{ID: ident.New(), Name: plainName(filename), CreatedBy: fmt.Sprintf("%.*s", maxNameLength, by)}
	added.ContentType, _, _ = strings.Cut(http.DetectContentType(start), ";")
	key := fileKey(merchant, added.ID)
	added.Size, err = s.deps.Files.Put(ctx, key, io.LimitReader(io.MultiReader(bytes.NewReader(start), content), MaxBytes+1))
	if err != nil {
		return Asset{}, err
	}
	added.CreatedAt = s.deps.Clock().UTC().Truncate(time.Millisecond)
	err = s.write(ctx, merchant, func(tx *db.Tx) error {
		if err := s.checkQuota(ctx, tx, merchant, added.Size); err != nil {
			return err
		}
		if err := store.AddAsset(ctx, tx, merchant, added, customer); err != nil || customer == 0 {
			return err
		}
		gone, err := store.HolderIsGone(ctx, tx, merchant, customer)
		if err != nil {
			return err
		}
		if gone {
			return errOwnerErased.New()
		}
		return store.Attach(ctx, tx, merchant, customer, added.ID)
	})
	if problem.From(err) != nil { // After any other error the row may be there, so the file is left to the sweep.
		err = errors.Join(err, s.deps.Files.Delete(ctx, key))
	}
	return present(added), err
}

func (s *Service) checkQuota(ctx context.Context, q db.Querier, merchant ident.Merchant, size int64) error {
	if size > MaxBytes {
		return ErrTooLarge.New(MaxBytes >> 20)
	}
	used, err := store.AssetUsage(ctx, q, merchant)
	if err != nil {
		return err
	}
	if used.Assets >= s.quota.Assets || used.Bytes+size > s.quota.Bytes {
		return errFull.New(s.quota.Assets, s.quota.Bytes>>20)
	}
	return nil
}

// plainName drops a name's folders, and the invisible characters that could end a header or disguise an extension.
func plainName(filename string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, filename[strings.LastIndexAny(filename, `/\`)+1:])
	return cmp.Or(fmt.Sprintf("%.*s", maxNameLength, strings.TrimSpace(name)), "file")
}
