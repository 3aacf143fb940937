package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
)

const rejectsShown = 5

// importFile has the server keep the file's rows, for the campaign to pick from. A dry run changes no customer.
func (s *sending) importFile(ctx context.Context, file io.Reader, dryRun bool) (client.Import, error) {
	options := url.Values{"kind": {"customers"}, "keep_rows": {"true"}, "dry_run": {strconv.FormatBool(dryRun)}, "filename": {filepath.Base(s.file)}}
	maps.Copy(options, s.reading)
	if dryRun {
		s.out.heading("Read %s, and change no customer", filepath.Base(s.file))
	} else {
		s.out.heading("Import %s", filepath.Base(s.file))
	}
	job, err := s.api.StartImport(ctx, options, file)
	if err != nil {
		return job, err
	}
	meter := s.out.meter("rows")
	err = s.poll(ctx, meter, func() (bool, error) {
		latest, err := client.Call[client.Import](ctx, s.api, "GET /imports/"+job.ID, nil)
		if err != nil {
			return false, err
		}
		job = latest
		meter.show(job.Rows, job.RowsRead)
		return job.State != "running", nil
	})
	switch {
	case err != nil:
		s.out.say("  The import goes on in the server.")
		return job, err
	case job.Error != nil:
		return job, job.Error
	case job.State != "done":
		return job, fmt.Errorf("the import was %s", job.State)
	}
	s.out.say("  %s: %d new, %d known, %d repeated, %d rejected",
		s.out.count(job.Rows, "row", "rows"), job.Created, job.Updated, job.Duplicates, job.Rejected)
	s.sayReading(job)
	return job, s.sayRejects(ctx, job)
}

// sayReading tells what was not plain from the file alone.
func (s *sending) sayReading(job client.Import) {
	if job.Encoding != "" && !strings.HasPrefix(job.Encoding, "utf-") {
		s.out.say("  Read as %s; --encoding names another.", job.Encoding)
	}
	if job.HiddenRows > 0 {
		s.out.say("  Left out: %s", s.out.count(job.HiddenRows, "hidden row", "hidden rows"))
	}
	if earlier := job.Remembered; earlier != nil {
		taken := slices.Clone(earlier.Columns)
		for _, option := range slices.Sorted(maps.Keys(earlier.Options)) {
			taken = append(taken, option+"="+earlier.Options[option])
		}
		if len(taken) > 0 {
			s.out.say("  As in import %s: %s", earlier.Import, strings.Join(taken, ", "))
		}
	}
	for _, column := range job.Columns {
		if column.Note != "" {
			s.out.say("  %s: %s", column.Header, column.Note)
		}
	}
}

func (s *sending) sayRejects(ctx context.Context, job client.Import) error {
	if job.Rejected == 0 {
		return nil
	}
	rejects, err := s.api.Rejects(ctx, job.ID, rejectsShown)
	for _, reject := range rejects {
		s.out.say("  line %s: %s", reject.Line, reject.Reason)
	}
	if job.Rejected > int64(len(rejects)) {
		s.out.say("  All the rejected rows are at %s", s.api.URL("/imports/"+job.ID+"/rejects"))
	}
	return err
}
