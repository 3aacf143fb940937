package binding

import (
	"context"
	"errors"
	"fmt"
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

// callRefusalTTL is how long a refusal in a call overrules the catalogue, since a provider may list as approved what it
// refuses in calls.
const callRefusalTTL = 30 * time.Minute

// SyncResult counts the bindings that a sync checked and changed.
type SyncResult struct {
	Checked int `json:"checked"`
	Changed int `json:"changed"`

	// catalogueErr and filingErr are the provider's failures to give its catalogue and its filings.
	catalogueErr, filingErr error
}

// Sync updates a channel's bindings, of every version, from its provider. A review that is pending, or that the
// administrator refused, has no code and is left alone.
func (s *Service) Sync(ctx context.Context, owner ident.Merchant, channelID ident.ID) (SyncResult, error) {
	synced, err := s.syncChannel(ctx, owner, channelID, true)
	if err != nil {
		return synced, err
	}
	return synced, catalogueProblem(synced.catalogueErr)
}

// syncChannel syncs a channel and stores the outcome. The provider's errors are in the result, and never returned.
func (s *Service) syncChannel(ctx context.Context, owner ident.Merchant, channelID ident.ID, manual bool) (synced SyncResult, err error) {
	c, err := channel.Own(ctx, s.ledger.DB, owner, channelID)
	if err != nil {
		return synced, err
	}
	// Read first, so that a binding which is made during the fetch is not judged by an older catalogue.
	all, err := store.BindingsWithCodes(ctx, s.ledger.DB, owner, channelID)
	if err != nil {
		return synced, fmt.Errorf("list bindings: %w", err)
	}
	synced, err = s.sync(ctx, c, all, manual)
	if err != nil {
		return synced, err
	}
	ended := store.Sync{Channel: c.ID, At: s.ledger.Now()}
	if fault := errors.Join(synced.catalogueErr, synced.filingErr); fault != nil {
		ended.FailureCode = provider.Truncate(smsapi.CheckResult(fault).Code, provider.MaxCodeLength)
	}
	return synced, store.SaveSync(ctx, s.ledger.DB, ended)
}

func (s *Service) sync(ctx context.Context, c store.Channel, all []store.BindingDetail, manual bool) (synced SyncResult, err error) {
	catalogue, catalogueErr := s.fetchCatalogue(ctx, c)
	dropped := func(b store.BindingDetail) bool {
		return b.State == provider.Passed && !b.Vouched && !isListed(catalogue, b)
	}
	if catalogueErr == nil && slices.ContainsFunc(all, dropped) { // A list that changes between its pages can skip an entry.
		catalogue, catalogueErr = s.fetchCatalogue(ctx, c)
	}
	if catalogueErr != nil {
		return SyncResult{catalogueErr: catalogueErr}, nil //nolint:nilerr // The error is in the result.
	}
	fresh := make([]store.Binding, len(all))
	var signatures []string
	for i, bound := range all {
		fresh[i] = s.refreshed(catalogue, bound, manual)
		if reachesCarriers(fresh[i]) {
			signatures = append(signatures, fresh[i].Signature)
		}
	}
	filings, filingErr := s.fetchFilings(ctx, c, signatures)
	synced.Checked = len(all)
	synced.filingErr = filingErr
	for i, bound := range all {
		if reachesCarriers(fresh[i]) {
			fetched := filings[bound.Signature]
			fresh[i].Carriers = fetched.carriers
			if fetched.err != nil && bound.Carriers != nil { // The last known filing is better than none.
				fresh[i].Carriers = bound.Carriers
			}
		}
		replaced, err := s.replace(ctx, bound.Binding, fresh[i])
		if err != nil {
			return synced, fmt.Errorf("save a binding: %w", err)
		}
		if replaced {
			synced.Changed++
		}
	}
	return synced, nil
}

func isListed(catalogue provider.Catalogue, b store.BindingDetail) bool {
	return slices.ContainsFunc(catalogue.Templates, func(t provider.FiledTemplate) bool { return t.Code == b.Code }) &&
		slices.ContainsFunc(catalogue.Signatures, func(s provider.FiledSignature) bool { return s.Name == b.Signature })
}

// refreshed returns a binding as the catalogue has it. A binding that could not be made today is declined, with the
// problem's code as its reason.
func (s *Service) refreshed(catalogue provider.Catalogue, bound store.BindingDetail, manual bool) store.Binding {
	fresh, err := bindListed(catalogue, bound.Of, bound.Code, bound.Abroad)
	if cause := problem.From(err); cause != nil {
		fresh = bound.Binding
		fresh.State = provider.Declined
		fresh.Reason = cause.Code
		fresh.Carriers = nil
	}
	justRefused := bound.WithdrawnBy == store.ByCall && s.ledger.Now().Sub(bound.UpdatedAt) < callRefusalTTL
	switch {
	case !manual && (justRefused && fresh.State == provider.Passed || bound.Vouched && !isListed(catalogue, bound)):
		return bound.Binding
	case fresh.State != provider.Passed && (bound.State == provider.Passed || bound.WithdrawnBy != ""):
		fresh.WithdrawnBy = store.ByList
	}
	return fresh
}

// replace stores fresh in place of old. It does nothing if they are equal, or if old has changed since it was read.
func (s *Service) replace(ctx context.Context, old, fresh store.Binding) (replaced bool, err error) {
	if reflect.DeepEqual(inPlaceOf(old, fresh, old.UpdatedAt), old) {
		return false, nil
	}
	err = s.ledger.Write(ctx, old.Merchant, func(tx *ledger.Tx) error {
		current, err := store.Bindings(ctx, tx.SQL, old.Merchant, old.Version)
		if err != nil {
			return err
		}
		replaced = reflect.DeepEqual(bindingOn(old.Channel, current), old)
		if !replaced {
			return nil
		}
		_, err = save(ctx, tx, old, fresh)
		return err
	})
	return replaced, err
}
