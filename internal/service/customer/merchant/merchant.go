// Package merchant keeps merchants and their API keys. A key is shown once, and only its digest is stored.
package merchant

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/coalesce"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/token"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const maxNameLength = 200

var (
	errName     = problem.Define(problem.Invalid, "invalid_name", "give a name of 1 to %d characters", "名称须为 1 至 %d 个字符")
	errTimezone = problem.Define(problem.Invalid, "invalid_timezone",
		"%q is not a time zone such as Asia/Shanghai", "%q 不是有效的时区（如 Asia/Shanghai）")
	errRegion = problem.Define(problem.Invalid, "invalid_region", "%q is not a region such as CN", "%q 不是有效的地区代码（如 CN）")
	// ErrNotFound says that no merchant has an ID.
	ErrNotFound = problem.Define(problem.NotFound, "merchant_not_found", "there is no such merchant", "商户不存在")
)

type (
	// Merchant is a business that uses the platform.
	Merchant = store.Merchant
	// State is a merchant's approval state.
	State = store.MerchantState
)

// The states of a merchant.
const (
	Applied   = store.Applied
	Refused   = store.Refused
	Active    = store.Active
	Suspended = store.Suspended
)

// Service keeps merchants.
type Service struct {
	db      *db.DB
	cache   *cache.Cache
	clock   func() time.Time
	uses    uses
	bearers coalesce.Reads[Bearer]
}

// New returns the service.
func New(database *db.DB, shared *cache.Cache, clock func() time.Time) *Service {
	return &Service{db: database, cache: shared, clock: clock, uses: uses{unsaved: map[ident.ID]time.Time{}}}
}

// Application is what a new merchant is made from.
type Application struct {
	Name     string `json:"name" maxLength:"200"`
	Timezone string `json:"timezone" required:"false" default:"Asia/Shanghai"`
	Region   string `json:"region" required:"false" default:"CN"`
	Currency string `json:"currency" required:"false" default:"CNY"`
	Contact  string `json:"contact" minLength:"1" maxLength:"200" doc:"How the administrator can reach the applicant."`
	Purpose  string `json:"purpose" required:"false" maxLength:"1000" doc:"What it will send, and to whom."`
}

// Merchant validates the application and returns the merchant that it describes, without storing it.
func (a Application) Merchant(now time.Time) (Merchant, error) {
	m := Merchant{
		ID: ident.Merchant(ident.New()), Name: strings.TrimSpace(a.Name), Timezone: a.Timezone,
		Region: strings.ToUpper(a.Region), Currency: strings.ToUpper(a.Currency), Contact: a.Contact, Purpose: a.Purpose,
		State: Applied, CreatedAt: now.UTC().Truncate(time.Millisecond),
	}
	return m, validate(m)
}

// Add makes a merchant that needs no approval, and an API key with all of its rights.
func (s *Service) Add(ctx context.Context, a Application) (Merchant, string, error) {
	m, err := a.Merchant(s.clock())
	if err != nil {
		return Merchant{}, "", err
	}
	m.State = Active
	key := s.newKey(m.ID, "hongyan merchant add", access.Scopes{access.Everything})
	return m, key.Key, s.db.Write(ctx, func(tx *db.Tx) error {
		if err := store.SaveMerchant(ctx, tx, m); err != nil {
			return fmt.Errorf("save merchant: %w", err)
		}
		return store.AddKey(ctx, tx, key.APIKey, token.Digest(key.Key))
	})
}

func validate(m Merchant) error {
	if m.Name == "" || utf8.RuneCountInString(m.Name) > maxNameLength {
		return errName.New(maxNameLength).At("name")
	}
	// The library reads "" and "Local" as this machine's zone, which other nodes may not share.
	if _, err := time.LoadLocation(m.Timezone); err != nil || m.Timezone == "" || m.Timezone == "Local" {
		return errTimezone.New(m.Timezone).At("timezone")
	}
	if !phone.KnownRegion(m.Region) {
		return errRegion.New(m.Region).At("region")
	}
	return money.CheckCurrency(m.Currency)
}

// Get returns one merchant.
func (s *Service) Get(ctx context.Context, id ident.Merchant) (Merchant, error) {
	m, err := store.GetMerchant(ctx, s.db, id)
	return m, db.OrElse(err, ErrNotFound.New())
}

// Names returns the names of some merchants.
func (s *Service) Names(ctx context.Context, ids []ident.Merchant) (map[ident.Merchant]string, error) {
	return store.MerchantNames(ctx, s.db, ids)
}

// List returns the merchants in a state, or all if state is empty, newest first.
func (s *Service) List(ctx context.Context, state State, request page.Request) (page.Of[Merchant], error) {
	return page.Read(request, ident.Merchant(math.MaxInt64), func(m Merchant) ident.Merchant { return m.ID },
		func(before ident.Merchant, limit int) ([]Merchant, error) {
			return store.MerchantsBefore(ctx, s.db, state, before, limit)
		})
}
