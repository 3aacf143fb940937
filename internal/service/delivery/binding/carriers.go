package binding

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	maxConcurrentFilings = 4
	// All requests for filings together get filingsTimeout, and timePerFiling more for each signature.
	filingsTimeout = 5 * time.Second
	timePerFiling  = 100 * time.Millisecond
)

// filing is one signature's filing with the carriers. If the request failed, err is set and the filing is unknown.
type filing struct {
	carriers sms.Filing
	err      error
}

// filingReader returns nil if a channel's provider does not report filings with carriers.
func (s *Service) filingReader(c store.Channel) provider.FilingReader {
	// If the channel cannot be opened, fetching its catalogue reports why.
	sender, _ := s.open(c)
	filer, _ := sender.(provider.FilingReader)
	return filer
}

// fetchFilings asks once about each distinct signature, and also returns the first error.
func (s *Service) fetchFilings(ctx context.Context, c store.Channel, signatures []string) (bySignature map[string]filing, fault error) {
	filer := s.filingReader(c)
	if filer == nil {
		return nil, nil
	}
	signatures = slices.Compact(slices.Sorted(slices.Values(signatures)))
	ctx, cancel := context.WithTimeout(ctx, filingsTimeout+time.Duration(len(signatures))*timePerFiling)
	defer cancel()
	found := make([]filing, len(signatures))
	var group errgroup.Group
	group.SetLimit(maxConcurrentFilings)
	for i, signature := range signatures {
		group.Go(func() error {
			carriers, err := filer.Filing(ctx, signature)
			if err != nil {
				carriers = sms.UnknownFiling(smsapi.CheckResult(err).Code)
			}
			found[i] = filing{carriers, err}
			return err
		})
	}
	fault = group.Wait()
	bySignature = map[string]filing{}
	for i, signature := range signatures {
		bySignature[signature] = found[i]
	}
	return bySignature, fault
}

// addCarriers sets a new binding's filing with the carriers. After an error the filing is unknown until the next sync.
func (s *Service) addCarriers(ctx context.Context, c store.Channel, b *store.Binding) {
	switch {
	case !reachesCarriers(*b) || s.filingReader(c) == nil:
	case b.Vouched:
		b.Carriers = sms.UnknownFiling("")
	default:
		found, _ := s.fetchFilings(ctx, c, []string{b.Signature})
		b.Carriers = found[b.Signature].carriers
	}
}

// reachesCarriers reports whether a binding's messages would reach the mainland's carriers.
func reachesCarriers(b store.Binding) bool { return b.State == provider.Passed && !b.Abroad }

// withCarriers adds their filings to the approved signatures. If only is set, it does so just for that name.
func (s *Service) withCarriers(ctx context.Context, c store.Channel, listed []provider.FiledSignature, only string) []provider.FiledSignature {
	var names []string
	for _, signature := range listed {
		if signature.State == provider.Passed && signature.Name == cmp.Or(only, signature.Name) {
			names = append(names, signature.Name)
		}
	}
	found, _ := s.fetchFilings(ctx, c, names)
	shown := append([]provider.FiledSignature{}, listed...)
	for i, signature := range shown {
		if signature.State == provider.Passed {
			shown[i].Carriers = found[signature.Name].carriers
		}
	}
	return shown
}
