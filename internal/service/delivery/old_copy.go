package delivery

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
)

const (
	heartbeatInterval    = 10 * time.Second
	lastHeartbeatTimeout = 5 * time.Second
)

// OldCopyDeps is what the service needs in order to notice that its data is an old copy, such as a disk snapshot, whose
// unfinished messages may have been sent since.
type OldCopyDeps struct {
	// Location is where the ledger's database is.
	Location db.Location
	// SchedulerTraces is nil unless this node hosts the scheduler. A scheduler on another node may have written a heartbeat
	// since the upgrade, so its traces would not say when the data was last used.
	SchedulerTraces func(context.Context) (messaging.LastUse, error)
	// LiftIdleHold ends the hold on an old copy if no work waits for it.
	LiftIdleHold func(context.Context) error
}

// HoldIfOldCopy holds the unfinished work if the data may be an old copy, and records that the data is in use. A node
// must call it before it sends or schedules anything.
func (s *Service) HoldIfOldCopy(ctx context.Context) error {
	return s.checkData(ctx, batch.DataCheck{})
}

// DetectOldCopy is HoldIfOldCopy for a command, which does not serve the data. It records nothing unless it finds a sign
// of an old copy, so the command sees what the next start would find.
func (s *Service) DetectOldCopy(ctx context.Context) error {
	return s.checkData(ctx, batch.DataCheck{Transient: true})
}

func (s *Service) checkData(ctx context.Context, check batch.DataCheck) error {
	deps := s.deps.OldCopy
	if deps.Location.URL == "" {
		check.Folder = deps.Location.Dir
	}
	if deps.SchedulerTraces != nil {
		check.LastUse = func(ctx context.Context) (messaging.LastUse, error) {
			traces, err := deps.SchedulerTraces(ctx)
			if check.Folder != "" {
				traces.FileCreatedAt = disk.CreatedAt(deps.Location.String())
			}
			return traces, err
		}
	}
	return s.Batches.CheckData(ctx, check)
}

// runHeartbeat records that the data is in use, until ctx ends and once more after that.
func (s *Service) runHeartbeat(ctx context.Context) {
	loop.Run(ctx, s.deps.Log, "ledger heartbeat", heartbeatInterval, nil, func(ctx context.Context) (bool, error) {
		if err := s.Batches.Heartbeat(ctx); err != nil {
			return false, err
		}
		err := s.deps.OldCopy.LiftIdleHold(ctx)
		if problem.OutageIn(err) == nil {
			return false, err
		}
		return false, nil // A missing service has an alert of its own.
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastHeartbeatTimeout)
	defer cancel()
	if err := s.HoldIfOldCopy(ctx); err != nil {
		s.deps.Log.WarnContext(ctx, "the ledger's last heartbeat was not recorded", "error", err)
	}
}
