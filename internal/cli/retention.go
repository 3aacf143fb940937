package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/service/ops"
)

// losses says what a lower value does, for each setting that says how much is kept. 0 keeps everything.
var losses = map[string]string{
	"retention_days":     "Archived messages over %d days old will be deleted for good",
	"archive_after_days": "Campaigns over %d days old will be archived, and cannot be resent from then on",
	"backups_kept":       "All but the newest %d backups will be deleted",
}

func askBeforeKeepingLess(ctx context.Context, out *console, answers io.Reader, settings *ops.Service, name, value string) error {
	all, err := settings.List(ctx)
	at := slices.IndexFunc(all.Items, func(setting ops.LiveSetting) bool { return setting.Name == name })
	if err != nil || at < 0 || losses[name] == "" {
		return err
	}
	before, _ := strconv.Atoi(strings.TrimSpace(all.Items[at].Value))
	after, _ := strconv.Atoi(strings.TrimSpace(cmp.Or(value, all.Items[at].Default))) // A bad value is refused later.
	if after <= 0 || before != 0 && after >= before {
		return nil
	}
	out.ask(losses[name]+". Go ahead? [y/N] ", after)
	if !isYes(readAnswer(ctx, answers)) {
		return errors.New("nothing was changed")
	}
	return nil
}

// readAnswer returns "" at the end of the input, or when ctx ends.
func readAnswer(ctx context.Context, answers io.Reader) string {
	typed := make(chan string, 1)
	go func() { // A read cannot be interrupted.
		line, _ := bufio.NewReader(answers).ReadString('\n')
		typed <- line
	}()
	select {
	case answer := <-typed:
		return answer
	case <-ctx.Done():
		return ""
	}
}

func isYes(answer string) bool {
	return slices.Contains([]string{"y", "yes", "是"}, strings.ToLower(strings.TrimSpace(answer)))
}
