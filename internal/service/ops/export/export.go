// Package export keeps an exported table for a short time, behind a link that any node serves and a download can resume.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
)

// Folder holds the files.
const Folder = "exports"

const (
	linkPath = "/api/v1/export-links/"
	// Both are short, because a link needs no login. A download that begins late has time to end.
	linkTTL   = time.Hour
	fileTTL   = 2 * time.Hour
	maxStored = 20
)

var (
	errLink    = problem.Define(problem.NotFound, "link_invalid", "this link has expired or is incomplete", "链接已过期或不完整")
	errTooMany = problem.Define(problem.Conflict, "too_many_exports",
		"%d exports are stored already; ask again later", "已保存 %d 个导出文件，请稍后再试")
	errOutdated = problem.Define(problem.Conflict, "export_outdated",
		"a customer was erased while the export was being made; ask for it again", "导出期间有客户被删除，请重新导出")
)

// Service stores exports and opens their links.
type Service struct {
	Files      blob.Store
	Links      *token.Signer
	CheckGrant access.GrantChecker
	PublicURL  string
}

// StoredExport lets anyone who has its URL download the file for a time.
type StoredExport struct {
	URL       string    `json:"url"`
	Size      int64     `json:"size"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Store saves what write writes as a file, and returns a link to it.
func (s *Service) Store(ctx context.Context, by access.Grant, filename string, write func(io.Writer) error) (StoredExport, error) {
	own := path.Join(Folder, by.Merchant.String())
	kept, err := s.Files.List(ctx, own)
	if err != nil {
		return StoredExport{}, err
	}
	if len(kept) >= maxStored {
		return StoredExport{}, errTooMany.New(len(kept)).WithHint("or ask without link=true")
	}
	id := ident.New()
	key := path.Join(own, id.String())
	size, err := blob.Write(ctx, s.Files, key, write)
	if err != nil {
		return StoredExport{}, err
	}
	if err := s.checkCurrent(ctx, by.Merchant, id); err != nil {
		return StoredExport{}, errors.Join(err, s.Files.Delete(context.WithoutCancel(ctx), key))
	}
	until := time.Now().UTC().Add(linkTTL).Truncate(time.Second)
	return StoredExport{URL: s.PublicURL + linkPath + s.Links.Sign(by.Encode(key+" "+filename), until), Size: size, ExpiresAt: until}, nil
}

// Open verifies the last part of a link's path, and opens its file.
func (s *Service) Open(ctx context.Context, signed string, now time.Time) (content io.ReadSeekCloser, filename string, err error) {
	subject, _, ok := s.Links.Verify(signed, now)
	if !ok {
		return nil, "", errLink.New()
	}
	_, file, ok, err := s.CheckGrant.Verify(ctx, subject)
	if !ok {
		return nil, "", cmp.Or[error](err, errLink.New())
	}
	key, filename, _ := strings.Cut(file, " ")
	content, err = s.Files.Open(ctx, key)
	if errors.Is(err, blob.ErrNotFound) {
		return nil, "", errLink.New()
	}
	return content, filename, err
}

func withdrawalKey(merchant ident.Merchant) string {
	return path.Join(Folder, "withdrawn", merchant.String())
}

// Withdraw deletes a merchant's exports that were begun before an ID was made, and fails those still being written.
func (s *Service) Withdraw(ctx context.Context, merchant ident.Merchant, before ident.ID) error {
	if _, err := s.Files.Put(ctx, withdrawalKey(merchant), strings.NewReader(before.String())); err != nil {
		return err
	}
	return blob.DeleteOlder(ctx, s.Files, path.Join(Folder, merchant.String()), before)
}

// checkCurrent fails an export that was withdrawn. It runs after the file is written, so either Withdraw finds the file
// or this finds Withdraw's marker.
func (s *Service) checkCurrent(ctx context.Context, merchant ident.Merchant, id ident.ID) error {
	marker, err := s.Files.Open(ctx, withdrawalKey(merchant))
	if errors.Is(err, blob.ErrNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("open the withdrawal marker: %w", err)
	}
	defer marker.Close()
	before, err := io.ReadAll(marker)
	if err != nil {
		return fmt.Errorf("read the withdrawal marker: %w", err)
	}
	if id < ident.Parse(string(before)) {
		return errOutdated.New()
	}
	return nil
}

// Sweep deletes the files that have expired by now.
func (s *Service) Sweep(ctx context.Context, now time.Time) error {
	return blob.Expire(ctx, s.Files, Folder, now.Add(-fileTTL))
}
