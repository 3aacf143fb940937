package channel

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// failedClaimTTL is how long a claim on a source blocks other merchants if none of its pulls has ever worked. It
// expires because anyone can type the name of somebody else's queue.
const failedClaimTTL = time.Hour

var (
	errPulledByOwn = problem.Define(problem.Conflict, "already_pulled",
		"the channel “%s” already pulls these, and two channels would take each other’s opt-outs and receipts; stop pulling there first",
		"通道“%s”已在拉取这些消息，两个通道同时拉取会互相抢走退订和回执；请先在该通道停止拉取")
	errPulledByOther = problem.Define(problem.Conflict, "already_pulled",
		"a channel of somebody else on this platform already pulls these, and two channels would take each other’s opt-outs and receipts; "+
			"use an account or application of your own at the provider",
		"本平台上他人的通道已在拉取这些消息，两个通道同时拉取会互相抢走退订和回执；请使用自己独立的服务商账号或应用")
)

// SourceKey is what a channel's claim on a source is stored under.
func SourceKey(c store.Channel, source provider.Source) []byte {
	sum := sha256.Sum256([]byte(c.Kind + " " + source.Name))
	return sum[:]
}

// claimSources makes a channel's claims match its configuration.
func (s *Service) claimSources(ctx context.Context, tx *ledger.Tx, c store.Channel) error {
	var wanted []provider.Source
	sender, _ := s.open(c) // A channel that cannot be opened pulls nothing.
	if puller, pulls := sender.(provider.Puller); pulls {
		wanted = puller.Sources()
	}
	held, err := store.Pulls(ctx, tx.SQL, c.ID)
	if err != nil {
		return fmt.Errorf("list the channel's pulls: %w", err)
	}
	for _, pull := range held {
		at := slices.IndexFunc(wanted, func(w provider.Source) bool {
			return w.Topic == pull.Topic && bytes.Equal(SourceKey(c, w), pull.Source)
		})
		if at >= 0 {
			wanted = slices.Delete(wanted, at, at+1)
		} else if err := store.DeletePull(ctx, tx.SQL, c.ID, pull.Topic); err != nil {
			return err
		}
	}
	for _, source := range wanted {
		if err := claim(ctx, tx, c, source); err != nil {
			return err
		}
	}
	return nil
}

func claim(ctx context.Context, tx *ledger.Tx, c store.Channel, source provider.Source) error {
	if err := tx.LockPlatform(ctx); err != nil {
		return err
	}
	key := SourceKey(c, source)
	existing, err := store.PullFrom(ctx, tx.SQL, key)
	switch {
	case errors.Is(err, db.ErrNoRows):
	case err != nil:
		return fmt.Errorf("find the source's channel: %w", err)
	default:
		if err := db.OrElse(takeOver(ctx, tx, c, existing, "config."+source.Field), nil); err != nil {
			return err
		}
	}
	return store.AddPull(ctx, tx.SQL, store.Pull{Channel: c.ID, Topic: source.Topic, Source: key})
}

// takeOver frees a source that another channel has claimed, or returns why that channel keeps it.
func takeOver(ctx context.Context, tx *ledger.Tx, c store.Channel, existing store.Pull, field string) error {
	holder, err := store.ChannelOfCallback(ctx, tx.SQL, existing.Channel)
	switch {
	case err != nil:
		return err
	case holder.Deleted && (holder.Merchant == c.Merchant || !existing.FailingSince.IsZero() && tx.Now.Sub(existing.FailingSince) >= store.PersistentFaultAfter):
		return store.DeletePull(ctx, tx.SQL, holder.ID, existing.Topic)
	case holder.Merchant == c.Merchant:
		return errPulledByOwn.New(holder.Name).At(field)
	case existing.Worked || existing.FailingSince.IsZero() || tx.Now.Sub(existing.FailingSince) < failedClaimTTL:
		return errPulledByOther.New().At(field)
	}
	return store.FreeSource(ctx, tx.SQL, existing.Source)
}

// EndPullsOfDeleted stops each deleted channel from pulling, once nobody is likely to answer its marketing.
func (s *Service) EndPullsOfDeleted(ctx context.Context) error {
	return s.ledger.Write(ctx, Platform, func(tx *ledger.Tx) error { return endPullsOfDeleted(ctx, tx) })
}

func endPullsOfDeleted(ctx context.Context, tx *ledger.Tx) error {
	if err := tx.LockPlatform(ctx); err != nil {
		return err
	}
	return store.EndPullsOfDeleted(ctx, tx.SQL, tx.Now.Add(-ReplyWindow).Truncate(time.Hour))
}
