package alerting

import (
	"cmp"
	"context"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	maxChannels      = 10
	maxAddressLength = 254
)

var (
	errChannel = problem.Define(problem.Invalid, "not_a_staff_channel",
		"one of these is not among your channels to staff or systems", "所选通道中有的不是您的员工通知通道或 Webhook")
	errNoAddress = problem.Define(problem.Invalid, "address_needed",
		"the channel “%s” writes to a person, so give the address to use", "通道“%s”发给个人，请填写接收地址")
	errAddressKind = problem.Define(problem.Invalid, "invalid_address", "there is no such kind of address", "没有这种地址类型")
	errAddress     = problem.Define(problem.Invalid, "invalid_address",
		"give one address, with no spaces and at most %d bytes", "须为单个地址，不含空格，最多 %d 字节")
	errEmail    = problem.Define(problem.Invalid, "invalid_address", "give an address such as ops@example.com", "须为形如 ops@example.com 的邮箱地址")
	errNegative = problem.Define(problem.Invalid, "invalid_amount", "give an amount of 0 or more", "金额不能为负数")
	errNoWallet = problem.Define(problem.Invalid, "no_wallet", "the platform has no wallet to run low", "平台自身没有钱包，无需设置余额提醒")
)

// AlertSettings says how a recipient is notified.
type AlertSettings struct {
	ChannelIDs    []ident.ID        `json:"channel_ids" doc:"In their order of fallback. Null for all that people read, by priority."`
	SendsTo       []ident.ID        `json:"sends_to" nullable:"false" doc:"The channels that an alert could take now."`
	Addresses     map[string]string `json:"addresses" doc:"Whom the channels that write to a person write to, by the address of their kind."`
	Language      problem.Language  `json:"language" enum:"en,zh"`
	LeastSeverity alert.Severity    `json:"least_severity" enum:"warning,critical" doc:"What is less severe is shown, but not sent."`
	LowBalance    *string           `json:"low_balance" doc:"The balance below which an alert is raised. Null for the price of 1,000 parts, and 0 for none."`
}

// Change holds the settings to replace. What is nil or empty stays.
type Change struct {
	// Channels and LowBalance point at nil for their defaults.
	Channels      *[]ident.ID
	LowBalance    **string
	Addresses     map[string]string
	Language      problem.Language
	LeastSeverity alert.Severity
}

// Settings returns a recipient's settings, with the low balance formatted in a currency.
func (s *Service) Settings(ctx context.Context, merchant ident.Merchant, currency string) (AlertSettings, error) {
	r, err := store.GetRecipient(ctx, s.deps.DB, merchant)
	if err != nil {
		return AlertSettings{}, err
	}
	own, err := s.channelsOf(ctx, merchant)
	if err != nil {
		return AlertSettings{}, err
	}
	to, err := s.destinationsOf(ctx, r, own)
	shown := AlertSettings{
		ChannelIDs: to.chosen, SendsTo: append(append([]ident.ID{}, to.people...), to.webhooks...), Addresses: map[string]string{},
		Language: to.language, LeastSeverity: cmp.Or(r.LeastSeverity, alert.Warning),
	}
	maps.Copy(shown.Addresses, r.Addresses)
	if r.LowBalance != nil {
		shown.LowBalance = new(r.LowBalance.In(currency))
	}
	return shown, err
}

// ChangeSettings applies all of a change, or none of it.
func (s *Service) ChangeSettings(ctx context.Context, merchant ident.Merchant, change Change) error {
	own, err := s.channelsOf(ctx, merchant)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *db.Tx, _ store.Round) error {
		r, err := store.GetRecipient(ctx, tx, merchant)
		if err != nil {
			return err
		}
		r.Language = cmp.Or(change.Language, r.Language)
		r.LeastSeverity = cmp.Or(change.LeastSeverity, r.LeastSeverity)
		if err := cmp.Or(s.setAddresses(&r, change.Addresses), setChannels(&r, change.Channels, own), setLowBalance(&r, change.LowBalance)); err != nil {
			return err
		}
		return store.SaveRecipient(ctx, tx, r)
	})
}

func (s *Service) setAddresses(r *store.Recipient, given map[string]string) error {
	if given == nil {
		return nil
	}
	r.Addresses = map[string]string{}
	for _, kind := range slices.Sorted(maps.Keys(given)) {
		address := strings.TrimSpace(given[kind])
		parsed, notEmail := mail.ParseAddress(address)
		switch {
		case !slices.Contains(s.deps.Addresses, kind):
			return errAddressKind.New().At("addresses").WithHint("%.64q is not one of %s", kind, strings.Join(s.deps.Addresses, ", "))
		case address == "":
			continue
		case len(address) > maxAddressLength || strings.ContainsFunc(address, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }):
			return errAddress.New(maxAddressLength).At("addresses." + kind)
		case kind == "email" && (notEmail != nil || parsed.Address != address):
			return errEmail.New().At("addresses." + kind)
		}
		r.Addresses[kind] = address
	}
	return nil
}

// setChannels sets the chosen channels. It also refuses to leave an already chosen channel without its address.
func setChannels(r *store.Recipient, given *[]ident.ID, own []Channel) error {
	if given != nil {
		r.Channels = slices.Clone(*given)
	}
	for _, id := range r.Channels {
		c, exists := findChannel(own, id)
		switch {
		case !exists && given != nil:
			return errChannel.New().At("channel_ids").WithHint("ID %s", id)
		case c.Address != "" && r.Addresses[c.Address] == "":
			return errNoAddress.New(c.Name).At("addresses." + c.Address)
		}
	}
	return nil
}

func setLowBalance(r *store.Recipient, given **string) error {
	if given == nil {
		return nil
	}
	r.LowBalance = nil
	if *given == nil {
		return nil
	}
	amount, err := money.Parse(**given)
	r.LowBalance = &amount
	if r.Merchant == Operator {
		err = errNoWallet.New()
	} else if amount < 0 {
		err = errNegative.New()
	}
	return problem.In("low_balance", err)
}

// LowBalances returns the thresholds that merchants have set.
func (s *Service) LowBalances(ctx context.Context) (map[ident.Merchant]money.Amount, error) {
	recipients, err := store.Recipients(ctx, s.deps.DB)
	thresholds := map[ident.Merchant]money.Amount{}
	for _, r := range recipients {
		if r.LowBalance != nil {
			thresholds[r.Merchant] = *r.LowBalance
		}
	}
	return thresholds, err
}
