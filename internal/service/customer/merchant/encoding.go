package merchant

import (
	"cmp"
	"context"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// CheckFileEncoding returns a problem unless name is a valid file encoding.
func CheckFileEncoding(name string) error {
	if fault := problem.From(sheet.CheckEncoding(name)); fault != nil {
		return fault.At("file_encoding")
	}
	return nil
}

// SetFileEncoding sets the encoding of a merchant's text files that are not Unicode. An empty name selects the region's
// default.
func (s *Service) SetFileEncoding(ctx context.Context, id ident.Merchant, name string) (m Merchant, err error) {
	if err := CheckFileEncoding(name); err != nil {
		return m, err
	}
	return s.changeFileEncoding(ctx, id, func(string) string { return name })
}

// AdoptFileEncoding sets a merchant's file encoding unless it has one. It carries over the encoding that the merchant
// named in an import before the setting existed.
func (s *Service) AdoptFileEncoding(ctx context.Context, id ident.Merchant, name string) error {
	_, err := s.changeFileEncoding(ctx, id, func(present string) string { return cmp.Or(present, name) })
	return err
}

func (s *Service) changeFileEncoding(ctx context.Context, id ident.Merchant, change func(string) string) (m Merchant, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if m, err = store.LockMerchant(ctx, tx, id); err != nil {
			return db.OrElse(err, ErrNotFound.New())
		}
		m.FileEncoding = strings.ToLower(strings.TrimSpace(change(m.FileEncoding)))
		return store.SaveMerchant(ctx, tx, m)
	})
	return m, err
}
