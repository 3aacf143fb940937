package binding

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A provider may list as approved what it refuses in calls, so the list overrules a call only after this long.
const refusalStands = 30 * time.Minute

// Synced is what came of asking a provider about a channel's bindings.
type Synced struct {
	Checked int `json:"checked"`
	Changed int `json:"changed"`

	// unlisted is why the provider gave no catalogue, and unfiled why it gave no filing.
	unlisted, unfiled error
}

// Sync brings a channel's bindings, of every version, into line with its provider. A review that waits for the
// administrator, or that they refused, has no code, and so is left alone.
func (s *Service) Sync(ctx context.Context, owner ident.Merchant, channelID ident.ID) (Synced, error) {
	synced, err := s.syncChannel(ctx, owner, channelID, true)
	if err != nil {
		return synced, err
	}
	return synced, explained(synced.unlisted)
}

// syncChannel also stores how it went. Its error is never the provider's.
func (s *Service) syncChannel(ctx context.Context, owner ident.Merchant, channelID ident.ID, byHand bool) (synced Synced, err error) {
	c, err := channel.Own(ctx, s.ledger.DB, owner, channelID)
	if err != nil {
		return synced, err
	}
	// Read first, so that a binding which is made during the fetch is not judged by an older catalogue.
	all, err := store.BindingsWithCodes(ctx, s.ledger.DB, owner, channelID)
	if err != nil {
		return synced, err
	}
	if synced, err = s.sync(ctx, c, all, byHand); err != nil {
		return synced, err
	}
	ended := store.Sync{Channel: c.ID, At: s.ledger.Now()}
	if fault := errors.Join(synced.unlisted, synced.unfiled); fault != nil {
		ended.FailureCode = provider.Truncate(smsapi.CheckResult(fault).Code, provider.MaxCodeLength)
	}
	return synced, store.SaveSync(ctx, s.ledger.DB, ended)
}

func (s *Service) sync(ctx context.Context, c store.Channel, all []store.BindingDetail, byHand bool) (synced Synced, err error) {
	catalogue, unlisted := s.list(ctx, c)
	lost := func(b store.BindingDetail) bool {
		return b.State == provider.Passed && !b.Vouched && !lists(catalogue, b)
	}
	if unlisted == nil && slices.ContainsFunc(all, lost) { // A list that changes between its pages can skip an entry.
		catalogue, unlisted = s.list(ctx, c)
	}
	if synced.unlisted = unlisted; unlisted != nil {
		return synced, nil //nolint:nilerr // It is in the result.
	}
	fresh := make([]store.Binding, len(all))
	var signatures []string
	for i, bound := range all {
		if fresh[i] = s.refreshed(catalogue, bound, byHand); meetsCarriers(fresh[i]) {
			signatures = append(signatures, fresh[i].Signature)
		}
	}
	filings, unfiled := s.filings(ctx, c, signatures)
	synced.Checked, synced.unfiled = len(all), unfiled
	for i, bound := range all {
		if found := filings[bound.Signature]; meetsCarriers(fresh[i]) {
			if fresh[i].Carriers = found.carriers; found.fault != nil && bound.Carriers != nil {
				fresh[i].Carriers = bound.Carriers
			}
		}
		replaced, err := s.replace(ctx, bound.Binding, fresh[i])
		if err != nil {
			return synced, err
		}
		if replaced {
			synced.Changed++
		}
	}
	return synced, nil
}

func lists(catalogue provider.Catalogue, b store.BindingDetail) bool {
	return slices.ContainsFunc(catalogue.Templates, func(t provider.FiledTemplate) bool { return t.Code == b.Code }) &&
		slices.ContainsFunc(catalogue.Signatures, func(s provider.FiledSignature) bool { return s.Name == b.Signature })
}

// refreshed refuses a binding that could no longer be made, with the code of why.
func (s *Service) refreshed(catalogue provider.Catalogue, bound store.BindingDetail, byHand bool) store.Binding {
	fresh, err := match(catalogue, bound.Of, bound.Code, bound.Abroad)
	if cause := problem.From(err); cause != nil {
		fresh = bound.Binding
		fresh.State, fresh.Reason, fresh.Carriers = provider.Declined, cause.Code, nil
	}
	justRefused := bound.WithdrawnBy == store.ByCall && s.ledger.Now().Sub(bound.UpdatedAt) < refusalStands
	switch {
	case !byHand && (justRefused && fresh.State == provider.Passed || bound.Vouched && !lists(catalogue, bound)):
		return bound.Binding
	case fresh.State != provider.Passed && (bound.State == provider.Passed || bound.WithdrawnBy != ""):
		fresh.WithdrawnBy = store.ByList
	}
	return fresh
}

// replace does nothing if fresh says the same as old, or old has changed since it was read.
func (s *Service) replace(ctx context.Context, old, fresh store.Binding) (replaced bool, err error) {
	if reflect.DeepEqual(inPlaceOf(old, fresh, old.UpdatedAt), old) {
		return false, nil
	}
	err = s.write(ctx, old.Merchant, func(tx *ledger.Tx) error {
		now, err := store.Bindings(ctx, tx.SQL, old.Merchant, old.Version)
		if replaced = reflect.DeepEqual(on(old.Channel, now), old); err == nil && replaced {
			_, err = save(ctx, tx, old, fresh)
		}
		return err
	})
	return replaced, err
}
