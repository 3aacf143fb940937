package directory

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// A page of very wide customers ends early, at about this much memory.
const pageMemory, bytesPerValue = 8 << 20, 64

var errPageFull = errors.New("the page is full")

// List returns a page of customers, by phone.
func (d *Directory) List(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (listed page.Of[Customer], err error) {
	after, err := page.After(request, phone.Number(""))
	if err != nil {
		return listed, err
	}
	err = d.db.Snapshot(ctx, func(q db.Querier) error {
		numbers, err := numbersAfter(ctx, q, merchant, filter, after, request.FetchLimit())
		if err != nil {
			return err
		}
		listed, err = ReadPage(ctx, q, merchant, numbers, request)
		return err
	})
	return listed, err
}

func numbersAfter(ctx context.Context, q db.Querier, merchant ident.Merchant, filter Filter, after phone.Number, limit int) (numbers []phone.Number, err error) {
	switch {
	case filter.Phone != "":
		err = store.CustomersByPhone(ctx, q, merchant, []phone.Number{filter.Phone}, store.WithTags, func(_ int, c *store.Customer) {
			if c.Phone > after && (filter.Tag == "" || withoutTags(c.Tags, []string{filter.Tag}) != c.Tags) {
				numbers = append(numbers, c.Phone)
			}
		})
	case filter.Tag != "":
		numbers, err = members(ctx, q, merchant, filter.Tag, after, limit)
	default:
		err = store.CustomersAfter(ctx, q, merchant, after, limit, 0, func(c *store.Customer) { numbers = append(numbers, c.Phone) })
	}
	return numbers, err
}

// ReadPage builds a page from the sorted numbers of up to request.FetchLimit() customers that exist in q.
func ReadPage(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number, request page.Request) (page.Of[Customer], error) {
	attributes, err := store.Attributes(ctx, q, merchant)
	if err != nil {
		return page.Of[Customer]{}, err
	}
	itself := func(number phone.Number) phone.Number { return number }
	cut := page.Cut(request, numbers, itself)
	bytes := 0
	found := make(map[phone.Number]Customer, len(cut.Items))
	err = store.CustomersInChunks(ctx, q, merchant, cut.Items, func(_ int, chunk []store.Customer) error {
		for _, c := range chunk {
			if bytes > pageMemory {
				return errPageFull
			}
			found[c.Phone] = present(c, attributes)
			bytes += len(c.Attributes) + len(c.Tags) + bytesPerValue*len(found[c.Phone].Attributes)
		}
		return nil
	})
	if errors.Is(err, errPageFull) {
		cut = page.Cut(request.AtMost(len(found)), numbers, itself)
		err = nil
	}
	return page.Map(cut, func(number phone.Number) Customer { return found[number] }), err
}
