package template

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Customers is what templates ask of the customer service.
type Customers struct {
	// Values returns a customer's values of some fields, which are empty if there is no such customer.
	Values func(ctx context.Context, merchant ident.Merchant, number phone.Number, fields []string) ([]string, error) `rpc:"Values"`
	// Attributes returns the names of a merchant's attributes.
	Attributes func(ctx context.Context, merchant ident.Merchant) ([]string, error) `rpc:"Attributes"`
}

// Filled is one version of a template, and one recipient's values for it.
type Filled struct {
	Version store.Version
	Wording *sms.Template
	To      sms.Recipient
	// Validity is how long the message is worth sending, or 0 for no limit.
	Validity time.Duration
}

// Fill takes each value from variables, or else from the customer who has that number.
func (s *Service) Fill(ctx context.Context, merchant ident.Merchant, id ident.ID, to phone.Number, variables map[string]string) (Filled, error) {
	stored, err := s.fills.Do(ctx, merchant.String()+"/"+id.String(), func(ctx context.Context) (store.Template, error) {
		return Find(ctx, s.ledger.DB, merchant, id)
	})
	if err != nil {
		return Filled{}, err
	}
	filled, err := s.fill(ctx, merchant, stored.Current, to, variables)
	filled.Validity = time.Duration(stored.ValiditySeconds) * time.Second
	return filled, err
}

// FillVersion is Fill for a version that need not be the newest.
func (s *Service) FillVersion(ctx context.Context, merchant ident.Merchant, id ident.ID, to phone.Number) (Filled, error) {
	version, err := store.GetVersion(ctx, s.ledger.DB, merchant, id)
	if err != nil {
		return Filled{}, db.OrElse(err, errNotFound.New())
	}
	return s.fill(ctx, merchant, version, to, nil)
}

func (s *Service) fill(ctx context.Context, merchant ident.Merchant, version store.Version, to phone.Number, variables map[string]string) (Filled, error) {
	wording, err := version.Parse()
	if err != nil {
		return Filled{}, err
	}
	values, err := s.valuesOf(ctx, merchant, to, wording.Fields(), variables)
	return Filled{Version: version, Wording: wording, To: sms.Recipient{Phone: to, Values: values}}, err
}

func (s *Service) valuesOf(ctx context.Context, merchant ident.Merchant, number phone.Number, fields []string, variables map[string]string) ([]string, error) {
	values := make([]string, len(fields))
	for name, value := range variables {
		if i := slices.Index(fields, field.Key(name)); i >= 0 {
			values[i] = value
		}
	}
	if err := s.fillByHeader(ctx, merchant, fields, values, variables); err != nil {
		return nil, err
	}
	if number == "" || !slices.Contains(values, "") { // A login code thus never waits for the customer service.
		return values, nil
	}
	known, err := s.customers.Values(ctx, merchant, number, fields)
	if err != nil {
		return nil, err
	}
	for i, value := range values {
		if value == "" {
			values[i] = known[i]
		}
	}
	return values, nil
}

// fillByHeader lets the variables name and phone fill a field such as 姓名, unless that is an attribute of its own.
func (s *Service) fillByHeader(ctx context.Context, merchant ident.Merchant, names, values []string, variables map[string]string) error {
	attributesOnce := sync.OnceValues(func() (fields, error) { return s.fieldsOf(ctx, merchant) })
	for given, value := range variables {
		given = field.Key(given)
		if value == "" || given != field.Name && given != field.Phone {
			continue
		}
		for i, name := range names {
			if values[i] != "" || roster.FieldOf(name) != given {
				continue
			}
			attributes, err := attributesOnce()
			if err != nil {
				return err
			}
			if !attributes.hasAttribute(name) {
				values[i] = value
			}
		}
	}
	return nil
}
