package ops

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/ops/asset"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
	"github.com/hongyan-sms/hongyan/internal/service/ops/deadwork"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
)

// Components are the parts of the service that have loops, watches or customers' data. They are made separately, because
// some also exist on nodes that do not host the service.
type Components struct {
	Alerts   *alerting.Service
	Assets   *asset.Service
	DeadWork *deadwork.Service
	Backups  *backup.Job
	Holds    *hold.Service
	Nodes    *nodes.Service
	// NacosSettings reports what is wrong with the settings in Nacos. It is asked without Nacos too, so that an alert
	// raised while Nacos was in use resolves.
	NacosSettings alert.Watch
}

// Define returns the service's declarations. See package service.
func Define(c Components) service.Definition {
	return service.Definition{
		Schema:     Schema,
		SignsLinks: true, // These are the links to assets. Exports are in no backup, so a restore ends their links anyway.
		Loops:      []func(context.Context){c.Assets.Run, c.Alerts.Run, c.DeadWork.Run},
		Watches: map[string]alert.Watch{
			"backups":   c.Backups.Conditions,
			"dead work": c.DeadWork.Conditions,
			"holds":     c.Holds.Conditions,
			"nodes":     c.Nodes.Conditions,
			"settings":  c.NacosSettings,
		},
		Erasure: c.erasure(),
	}
}

// erasure has no step for stored exports. Every node stores those, so the customer service deletes them directly.
func (c Components) erasure() service.Erasure {
	return service.Erasure{
		CustomerTables: map[string]string{
			"assets":            "The customer's own files are deleted, unless they are attached to something else too.",
			"asset_attachments": "The customer's attachments are deleted.",
		},
		OtherTables: []string{
			"alert_recipients", "alert_rounds", "alert_silences", "alerts", "asset_gone_holders", "asset_leftovers", "asset_locks",
			"dead_work", "last_backup", "ops_counters", "ops_keys", "ops_outbox", "setting_changes", "setting_counter",
		},
		Forget: func(ctx context.Context, merchant ident.Merchant, customer ident.ID, _ phone.Number) error {
			return c.Assets.ForgetCustomer(ctx, merchant, customer)
		},
	}
}
