package ops

import (
	"log/slog"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/service/ops/flow"
)

// Settings is what an operator can change while the platform runs.
type Settings struct {
	LogLevel        slog.Level
	RetryDelays     []time.Duration
	LaunchLease     time.Duration
	SegmentMemory   int64
	QueueTries      int
	QueueRetryDelay time.Duration
	Cache           cache.Lifetimes
	Flow            flow.Settings
	// RetentionDays is 0 if everything is kept for ever.
	ArchiveAfterDays, RetentionDays int
	BackupsKept                     int
	HeartbeatURL                    string
	LowDiskPercent                  int
}

// definition is one setting as an operator sees it: by name, and as text.
type definition struct {
	name, defaultValue, meaning string
	parse                       func(text string, into *Settings) error
}

const (
	maxRetries = 20
	maxDays    = 36500
)

var definitions = append([]definition{
	{
		"log_level", "info", "the least severe log lines that are written: debug, info, warn or error",
		func(text string, s *Settings) error {
			if s.LogLevel.UnmarshalText([]byte(text)) != nil {
				return errChoice.New(text, "debug, info, warn, error")
			}
			return nil
		},
	},
	{
		"retry_delays", "1s,2s,5s,15s,30s,5m,15m,1h", "the waits before each retry, on channels that set none",
		func(text string, s *Settings) error {
			parts := strings.Split(text, ",")
			if len(parts) > maxRetries {
				return errDelays.New(maxRetries)
			}
			delays := make([]time.Duration, len(parts))
			for i, part := range parts {
				if err := parseDuration(part, 0, 24*time.Hour, &delays[i]); err != nil {
					return err
				}
			}
			s.RetryDelays = delays
			return nil
		},
	},
	{
		"launch_lease", "5s", "how long a launch may be silent before another node starts it again",
		func(text string, s *Settings) error {
			return parseDuration(text, time.Second, 10*time.Minute, &s.LaunchLease)
		},
	},
	{
		"queue_tries", "5", "how often a message of the work queues is tried before it is dead",
		func(text string, s *Settings) error { return parseInt(text, 1, 100, &s.QueueTries) },
	},
	{
		"queue_retry_delay", "10s", "the wait before each of those retries",
		func(text string, s *Settings) error {
			return parseDuration(text, 10*time.Millisecond, time.Hour, &s.QueueRetryDelay)
		},
	},
	{
		"cache_lifetime", "5m", "how long an unchanged row stays in the cache",
		func(text string, s *Settings) error {
			return parseDuration(text, time.Second, time.Hour, &s.Cache.Found)
		},
	},
	{
		"cache_miss_lifetime", "5s", "how long the cache remembers that there is no such row",
		func(text string, s *Settings) error {
			return parseDuration(text, 100*time.Millisecond, time.Minute, &s.Cache.Missing)
		},
	},
	{
		"cache_recheck", "500ms", "how long a node can miss another's change, if no notice of it comes through Redis",
		func(text string, s *Settings) error {
			return parseDuration(text, 0, 900*time.Millisecond, &s.Cache.Counter)
		},
	},
	{
		"segment_memory_mb", "256", "the memory that imports, previews and rules share on each node, in megabytes",
		func(text string, s *Settings) error {
			megabytes, err := strconv.ParseInt(text, 10, 32)
			if err != nil || megabytes < 1 {
				return errWhole.New(text, 1, math.MaxInt32)
			}
			s.SegmentMemory = megabytes << 20
			return nil
		},
	},
	{
		"archive_after_days", "90", "the age in days at which messages and their campaigns move to the archive",
		func(text string, s *Settings) error { return parseInt(text, 1, maxDays, &s.ArchiveAfterDays) },
	},
	{
		"retention_days", "0", "the age in days at which archived messages are deleted; 0 keeps them for ever",
		func(text string, s *Settings) error { return parseInt(text, 0, maxDays, &s.RetentionDays) },
	},
	{
		"backups_kept", "7", "how many of the backup job's files are kept",
		func(text string, s *Settings) error { return parseInt(text, 1, 1000, &s.BackupsKept) },
	},
	{
		"heartbeat_url", "", "an outside address that is fetched while the scheduler is alive, or empty for none",
		func(text string, s *Settings) error {
			text = strings.TrimSpace(text)
			parsed, err := url.Parse(text)
			if text != "" && (err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https")) {
				return errAddress.New() // Not quoted, since its path is often a secret.
			}
			s.HeartbeatURL = text
			return nil
		},
	},
	{
		"low_disk_percent", "10", "the free share of the data folder's disk below which an alert is raised; 0 raises none",
		func(text string, s *Settings) error { return parseInt(text, 0, 100, &s.LowDiskPercent) },
	},
}, flowDefinitions()...)

func parseInt(text string, low, high int, into *int) error {
	parsed, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || parsed < low || parsed > high {
		return errWhole.New(text, low, high)
	}
	*into = parsed
	return nil
}

func parseDuration(text string, low, high time.Duration, into *time.Duration) error {
	parsed, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || parsed < low || parsed > high {
		return errDuration.New(text, durationText(low), durationText(high))
	}
	*into = parsed
	return nil
}
