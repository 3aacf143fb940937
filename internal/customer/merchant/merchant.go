// Package merchant keeps merchants and their API keys. A key is shown once, and only its digest is stored.
package merchant

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
)

const longestName = 200

var (
	errName     = problem.Define(problem.Invalid, "invalid_name", "give a name of 1 to %d characters", "名称须为 1 至 %d 个字符")
	errTimezone = problem.Define(problem.Invalid, "invalid_timezone",
		"%q is not a time zone such as Asia/Shanghai", "%q 不是有效的时区（如 Asia/Shanghai）")
	errRegion   = problem.Define(problem.Invalid, "invalid_region", "%q is not a region such as CN", "%q 不是有效的地区代码（如 CN）")
	errCurrency = problem.Define(problem.Invalid, "invalid_currency", "%q is not a currency such as CNY", "%q 不是有效的币种（如 CNY）")
	errNotFound = problem.Define(problem.NotFound, "merchant_not_found", "there is no such merchant", "商户不存在")
	errKey      = problem.Define(problem.Unauthorized, "unauthorized",
		"send a valid API key as Authorization: Bearer <key>", "请通过 Authorization: Bearer <密钥> 提供有效的 API 密钥")
)

// Merchant is a business that uses the platform.
type Merchant = store.Merchant

// Service keeps merchants.
type Service struct{ db *db.DB }

// New returns the service.
func New(database *db.DB) *Service { return &Service{db: database} }

// Application is what a new merchant is made from.
type Application struct{ Name, Timezone, Region, Currency string }

// Add makes a merchant, and an API key with all of its rights.
func (s *Service) Add(ctx context.Context, a Application) (Merchant, string, error) {
	m := Merchant{
		ID: ident.Merchant(ident.New()), Name: strings.TrimSpace(a.Name), Timezone: a.Timezone,
		Region: strings.ToUpper(a.Region), Currency: strings.ToUpper(a.Currency), CreatedAt: time.Now().UTC(),
	}
	if err := check(m); err != nil {
		return Merchant{}, "", err
	}
	key := "hy_" + strings.ToLower(rand.Text()+rand.Text())
	return m, key, s.db.Write(ctx, func(tx *db.Tx) error {
		if err := store.AddMerchant(ctx, tx, m); err != nil {
			return err
		}
		return store.AddKey(ctx, tx, m.ID, digest(key), m.CreatedAt)
	})
}

func check(m Merchant) error {
	if m.Name == "" || utf8.RuneCountInString(m.Name) > longestName {
		return errName.New(longestName).At("name")
	}
	// The library reads "" and "Local" as this machine's zone, which other nodes may not share.
	if _, err := time.LoadLocation(m.Timezone); err != nil || m.Timezone == "" || m.Timezone == "Local" {
		return errTimezone.New(m.Timezone).At("timezone")
	}
	if !phone.KnownRegion(m.Region) {
		return errRegion.New(m.Region).At("region")
	}
	if _, err := currency.ParseISO(m.Currency); err != nil {
		return errCurrency.New(m.Currency).At("currency")
	}
	return nil
}

// Get returns one merchant.
func (s *Service) Get(ctx context.Context, id ident.Merchant) (Merchant, error) {
	m, err := store.GetMerchant(ctx, s.db, id)
	return m, db.OrElse(err, errNotFound.New())
}

// Authenticate returns the merchant that an API key belongs to.
func (s *Service) Authenticate(ctx context.Context, key string) (Merchant, error) {
	m, err := store.MerchantByKey(ctx, s.db, digest(key))
	return m, db.OrElse(err, errKey.New())
}

// digest needs no salt or stretching, because a key is random and long.
func digest(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}
