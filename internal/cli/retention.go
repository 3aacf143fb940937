package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/cli/console"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
)

// retentionWarnings has the settings that limit how much data is kept, and what lowering each does. A value of 0 keeps everything.
var retentionWarnings = map[string]string{
	"retention_days":     "Archived messages over %d days old will be deleted for good",
	"archive_after_days": "Campaigns over %d days old will be archived, and cannot be resent from then on",
	"backups_kept":       "All but the newest %d backups will be deleted",
}

func confirmShorterRetention(ctx context.Context, out *console.Console, answers io.Reader, settings *ops.Service, name, value string) error {
	all, err := settings.List(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all.Items, func(setting ops.LiveSetting) bool { return setting.Name == name })
	if at < 0 || retentionWarnings[name] == "" {
		return nil
	}
	before, _ := strconv.Atoi(strings.TrimSpace(all.Items[at].Value))
	after, _ := strconv.Atoi(strings.TrimSpace(cmp.Or(value, all.Items[at].Default))) // A bad value is refused later.
	if after <= 0 || before != 0 && after >= before {
		return nil
	}
	out.Prompt(retentionWarnings[name]+". Go ahead? [y/N] ", after)
	if !console.IsYes(console.ReadAnswer(ctx, answers)) {
		return errors.New("nothing was changed")
	}
	return nil
}
