package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/template"
)

// This file has what the alerts and the digests of receivables need in order to reach a merchant's staff.

const (
	maxChannelsListed = 1000

	digestNoticeName   = "提醒待查看 / A digest is waiting"
	maxSignatureLength = 32
)

var errNotANotice = problem.Define(problem.Invalid, "invalid_template",
	"choose a notice with no variables, since an SMS may say nothing of a debt", "请选择不含变量的通知模板，短信中不得出现欠款内容")

// AlertChannel is a channel to staff.
type AlertChannel struct {
	ID   ident.ID
	Name string
	// Address is the kind of address that the channel needs for a person, if it needs one.
	Address          string
	Webhook, Enabled bool
}

// AlertChannels returns some merchants' channels to staff, in the order of their priority.
func (s *Service) AlertChannels(ctx context.Context, merchants []ident.Merchant) (map[ident.Merchant][]AlertChannel, error) {
	stored, err := store.StaffChannels(ctx, s.ledger.DB, merchants)
	if err != nil {
		return nil, fmt.Errorf("read channels to staff: %w", err)
	}
	slices.SortFunc(stored, func(a, b store.Channel) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(a.ID, b.ID))
	})
	kinds := s.Channels.Kinds()
	channels := map[ident.Merchant][]AlertChannel{}
	for _, c := range stored {
		for _, kind := range kinds {
			if kind.Name == c.Kind {
				channels[c.Merchant] = append(channels[c.Merchant], AlertChannel{
					ID: c.ID, Name: c.Name, Address: kind.Address, Webhook: kind.Address == "" && !kind.Group, Enabled: c.Enabled,
				})
			}
		}
	}
	return channels, nil
}

// AddressKinds returns each kind of address that one of the providers needs for a person.
func AddressKinds(providers []provider.Kind) []string {
	var addresses []string
	for _, kind := range providers {
		if kind.Address != "" && !slices.Contains(addresses, kind.Address) {
			addresses = append(addresses, kind.Address)
		}
	}
	return addresses
}

// DigestChannel is a channel that a digest may go through.
type DigestChannel struct {
	ID  ident.ID
	SMS bool
	// Down is set while the channel is disabled or failing.
	Down bool
}

// DigestChannels returns all the channels that a merchant may use.
func (s *Service) DigestChannels(ctx context.Context, merchant ident.Merchant) ([]DigestChannel, error) {
	listed, err := s.Channels.List(ctx, merchant, page.Request{Limit: maxChannelsListed})
	return xslices.Map(listed.Items, func(c channel.Channel) DigestChannel {
		return DigestChannel{ID: c.ID, SMS: !c.Staff, Down: !c.Enabled || !c.FailingSince.IsZero()}
	}), err
}

// DigestNotice returns the template of the SMS that says that a digest is waiting. If id is set, it checks that
// template. Otherwise it creates one with the given body, unless an earlier try of the same call has just done so.
func (s *Service) DigestNotice(ctx context.Context, merchant ident.Merchant, merchantName string, id ident.ID, body string) (ident.ID, error) {
	if id != 0 {
		chosen, err := s.Templates.Get(ctx, merchant, id)
		if err == nil && (chosen.Kind != sms.Notice || len(chosen.Variables) > 0) {
			return id, errNotANotice.New()
		}
		return id, err
	}
	newest, err := s.Templates.List(ctx, merchant, page.Request{Limit: 100})
	if err != nil {
		return 0, err
	}
	for _, existing := range newest.Items {
		if existing.Name == digestNoticeName && existing.Kind == sms.Notice && existing.Body == body {
			return existing.ID, nil
		}
	}
	created, err := s.Templates.Create(ctx, merchant, template.NewTemplate{
		Name: digestNoticeName, Kind: sms.Notice, Signature: signatureFrom(merchantName), Body: body,
	})
	return created.ID, err
}

// signatureFrom drops the characters that a signature may not have. The space keeps the result from being empty.
func signatureFrom(merchantName string) string {
	allowed := strings.FieldsFunc(merchantName, func(r rune) bool { return strings.ContainsRune("【】[]\r\n", r) })
	signature := []rune(strings.Join(allowed, "") + " ")
	return string(signature[:min(len(signature), maxSignatureLength)])
}
