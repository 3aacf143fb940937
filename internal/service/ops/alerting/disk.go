package alerting

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
)

var textLowDisk = alert.DefineText("The disk of %s on %s is only %.0f%% free (%.1f GB). Make room: when it is full, nothing can be stored or sent.",
	"%[2]s 上 %[1]s 所在的磁盘仅剩 %.0[3]f%%（%.1[4]f GB）。请尽快清理，磁盘写满后将无法保存和发送。")

// LowDisk watches the disk that holds one node's folder. The condition is critical below half of minPercent.
func LowDisk(host, folder string, minPercent func() int) alert.Watch {
	if whole, err := filepath.Abs(folder); err == nil {
		folder = whole
	}
	return func(context.Context) ([]alert.Condition, error) {
		threshold := float64(minPercent())
		if threshold == 0 {
			return nil, nil
		}
		free, size, err := disk.Space(folder)
		if errors.Is(err, fs.ErrNotExist) { // With MySQL and S3, a node may never have needed it.
			return nil, nil
		}
		if err != nil || size == 0 || 100*free >= threshold*size {
			return nil, err
		}
		percent := 100 * free / size
		severity := alert.Warning
		if percent < threshold/2 {
			severity = alert.Critical
		}
		return []alert.Condition{{
			Kind: alert.LowDisk, Subject: host + ":" + folder, Severity: severity, Text: textLowDisk.New(folder, host, percent, free/(1<<30)),
		}}, nil
	}
}
