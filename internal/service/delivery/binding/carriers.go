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
	filingsAtOnce                = 4
	filingsWithin, timePerFiling = 5 * time.Second, 100 * time.Millisecond
)

// filing is what came of asking about one signature. After a fault it is unknown.
type filing struct {
	carriers sms.Filing
	fault    error
}

// filer is nil if a channel's provider never tells of carriers.
func (s *Service) filer(c store.Channel) provider.FilingReader {
	sender, _ := s.open(c) // The fetch of the catalogue says why it cannot be opened.
	filer, _ := sender.(provider.FilingReader)
	return filer
}

// filings asks once about each of some signatures, and returns the first fault as well.
func (s *Service) filings(ctx context.Context, c store.Channel, signatures []string) (bySignature map[string]filing, fault error) {
	filer := s.filer(c)
	if filer == nil {
		return nil, nil
	}
	signatures = slices.Compact(slices.Sorted(slices.Values(signatures)))
	ctx, cancel := context.WithTimeout(ctx, filingsWithin+time.Duration(len(signatures))*timePerFiling)
	defer cancel()
	found := make([]filing, len(signatures))
	var asking errgroup.Group
	asking.SetLimit(filingsAtOnce)
	for i, signature := range signatures {
		asking.Go(func() error {
			carriers, err := filer.Filing(ctx, signature)
			if err != nil {
				carriers = sms.UnknownFiling(smsapi.CheckResult(err).Code)
			}
			found[i] = filing{carriers, err}
			return err
		})
	}
	fault, bySignature = asking.Wait(), map[string]filing{}
	for i, signature := range signatures {
		bySignature[signature] = found[i]
	}
	return bySignature, fault
}

// addCarriers gives a new binding its signature's filing. A fault leaves that unknown until the next sync.
func (s *Service) addCarriers(ctx context.Context, c store.Channel, b *store.Binding) {
	switch {
	case !meetsCarriers(*b) || s.filer(c) == nil:
	case b.Vouched:
		b.Carriers = sms.UnknownFiling("")
	default:
		found, _ := s.filings(ctx, c, []string{b.Signature})
		b.Carriers = found[b.Signature].carriers
	}
}

// meetsCarriers reports whether a binding's messages would get as far as the mainland's carriers.
func meetsCarriers(b store.Binding) bool { return b.State == provider.Passed && !b.Abroad }

// withCarriers adds the filing to the approved signatures, or for a name only to those of that name.
func (s *Service) withCarriers(ctx context.Context, c store.Channel, listed []provider.FiledSignature, only string) []provider.FiledSignature {
	var names []string
	for _, signature := range listed {
		if signature.State == provider.Passed && signature.Name == cmp.Or(only, signature.Name) {
			names = append(names, signature.Name)
		}
	}
	found, _ := s.filings(ctx, c, names)
	shown := append([]provider.FiledSignature{}, listed...)
	for i, signature := range shown {
		if signature.State == provider.Passed {
			shown[i].Carriers = found[signature.Name].carriers
		}
	}
	return shown
}
