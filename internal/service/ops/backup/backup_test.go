package backup_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

const day = 24 * time.Hour

var now = time.Date(2027, 6, 1, 12, 0, 0, 0, time.UTC)

// folderOf has a backup of each age in days, and a person's file. Ages returns those that are left.
func folderOf(t *testing.T, days ...int) (folder backup.Folder, ages func() []int) {
	folder = backup.Folder{Path: t.TempDir()}
	pathOf := func(age int) string { return folder.PathOf(now.AddDate(0, 0, -age), ident.ID(1)) }
	for _, age := range days {
		require.NoError(t, os.WriteFile(pathOf(age), nil, 0o600))
	}
	theirs := filepath.Join(folder.Path, "hongyan-2020-01-01.zip")
	require.NoError(t, os.WriteFile(theirs, nil, 0o600))
	return folder, func() (left []int) {
		require.FileExists(t, theirs)
		for _, age := range days {
			if _, err := os.Stat(pathOf(age)); err == nil {
				left = append(left, age)
			}
		}
		return left
	}
}

func TestBackupsExpireByNumberAndByAge(t *testing.T) {
	for name, c := range map[string]struct {
		keep        int
		period      time.Duration
		have, stays []int
	}{
		"the newest few":               {3, day, []int{0, 1, 2, 3, 4}, []int{0, 1, 2}},
		"a job that has stopped":       {7, day, []int{6, 7, 9, 10}, []int{6, 7}},
		"never the last":               {7, day, []int{100, 101}, []int{100}},
		"a monthly job keeps its year": {12, 31 * day, []int{1, 180, 360, 500}, []int{1, 180, 360}},
		"an hourly job over a weekend": {7, time.Hour, []int{2, 3}, []int{2, 3}},
		"none":                         {7, day, nil, nil},
	} {
		folder, ages := folderOf(t, c.have...)
		require.NoError(t, folder.Prune(c.keep, c.period, now))
		require.Equal(t, c.stays, ages(), name)
	}
}

func TestABackupMakesRoomButNeverFillsTheDiskOrDeletesTheLast(t *testing.T) {
	const megabyte = 1 << 20
	folder, ages := folderOf(t, 1, 2, 3)
	written := 0
	folder.Space = func(string) (free, size float64, err error) { // Each backup takes 20 MB, and 100 must stay free.
		return float64((175 - 20*len(ages()) - written) * megabyte), 1000 * megabyte, nil
	}
	out := folder.LimitWriter(io.Discard)
	writeUpTo := func(total int) (err error) {
		for ; written < total; written++ {
			if _, err = out.Write(make([]byte, megabyte)); err != nil {
				return err
			}
		}
		return nil
	}
	require.NoError(t, writeUpTo(10))
	require.Equal(t, []int{1, 2, 3}, ages())
	require.NoError(t, writeUpTo(25))
	require.Equal(t, []int{1, 2}, ages())
	require.ErrorContains(t, writeUpTo(100), "must leave 100 MB free")
	require.Equal(t, []int{1}, ages())
	require.LessOrEqual(t, written, 55)
}

func TestWhenBackupsAreMissed(t *testing.T) {
	daily := job.Cadence{Period: day, Next: now.Add(time.Hour), Since: now.Add(-100 * day)}
	weekly, fresh, paused := daily, daily, daily
	weekly.Period, fresh.Since, paused.Next = 7*day, now.Add(-day), time.Time{}
	for _, fine := range []backup.Status{{Job: fresh}, {now.Add(-day), daily}, {now.Add(-7 * day), weekly}, {now.Add(-day), paused}} {
		require.Nil(t, fine.Problem(now))
	}
	for want, status := range map[string]backup.Status{
		"No backup has been made, although the backup job is on":                {Job: daily},
		"No backup has been made, and the backup job is paused":                 {Job: paused},
		"The last backup was made on 2027-05-29, although the backup job is on": {now.Add(-3 * day), daily},
		"The last backup was made on 2027-05-29, and the backup job is paused":  {now.Add(-3 * day), paused},
	} {
		require.Contains(t, status.Problem(now).English, want)
	}
}
