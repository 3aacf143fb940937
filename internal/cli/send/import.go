package send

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

const maxRejectsShown = 5

// importFile has the server keep the file's rows, for the campaign to pick from. A dry run changes no customer.
func (r *runner) importFile(ctx context.Context, file io.Reader, dryRun bool) (client.Import, error) {
	options := url.Values{"kind": {"customers"}, "keep_rows": {"true"}, "dry_run": {strconv.FormatBool(dryRun)}, "filename": {filepath.Base(r.File)}}
	maps.Copy(options, r.ImportOptions)
	if dryRun {
		r.out.Heading("Read %s, and change no customer", filepath.Base(r.File))
	} else {
		r.out.Heading("Import %s", filepath.Base(r.File))
	}
	job, err := r.api.StartImport(ctx, options, file)
	if err != nil {
		return job, err
	}
	progress := r.out.NewProgress("rows")
	err = r.poll(ctx, progress, func() (bool, error) {
		latest, err := client.Call[client.Import](ctx, r.api, "GET /imports/"+job.ID, nil)
		if err != nil {
			return false, err
		}
		job = latest
		progress.Update(job.Rows, job.RowsRead)
		return job.State != "running", nil
	})
	switch {
	case err != nil:
		r.out.Line("  The import goes on in the server.")
		return job, err
	case job.Error != nil:
		return job, job.Error
	case job.State != "done":
		return job, fmt.Errorf("the import was %s", job.State)
	}
	r.out.Line("  %s: %d new, %d known, %d repeated, %d rejected",
		r.out.Count(job.Rows, "row", "rows"), job.Created, job.Updated, job.Duplicates, job.Rejected)
	r.printImportNotes(job)
	return job, r.printRejects(ctx, job)
}

// printImportNotes says how the file was read, where it could have been read differently.
func (r *runner) printImportNotes(job client.Import) {
	if job.Encoding != "" && !strings.HasPrefix(job.Encoding, "utf-") {
		r.out.Line("  Read as %s; --encoding names another.", job.Encoding)
	}
	if job.HiddenRows > 0 {
		r.out.Line("  Left out: %s", r.out.Count(job.HiddenRows, "hidden row", "hidden rows"))
	}
	if earlier := job.Remembered; earlier != nil {
		taken := slices.Clone(earlier.Columns)
		for _, option := range slices.Sorted(maps.Keys(earlier.Options)) {
			taken = append(taken, option+"="+earlier.Options[option])
		}
		if len(taken) > 0 {
			r.out.Line("  As in import %s: %s", earlier.Import, strings.Join(taken, ", "))
		}
	}
	for _, column := range job.Columns {
		if column.Note != "" {
			r.out.Line("  %s: %s", column.Header, column.Note)
		}
	}
}

func (r *runner) printRejects(ctx context.Context, job client.Import) error {
	if job.Rejected == 0 {
		return nil
	}
	rejects, err := r.api.Rejects(ctx, job.ID, maxRejectsShown)
	for _, reject := range rejects {
		r.out.Line("  line %s: %s", reject.Line, reject.Reason)
	}
	if job.Rejected > int64(len(rejects)) {
		r.out.Line("  All the rejected rows are at %s", r.api.URL("/imports/"+job.ID+"/rejects"))
	}
	return err
}
