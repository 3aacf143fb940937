package consent

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

const (
	// entriesPerCommit is small, because sending waits for each transaction.
	entriesPerCommit = 1000
	maxRejects       = 100
	maxReasonLength  = 500
)

// ImportOptions says how to read a file of numbers, and how to block them.
type ImportOptions struct {
	Scope         policy.Scope `query:"scope" enum:"marketing,all" default:"marketing"`
	Reason        string       `query:"reason" maxLength:"500" doc:"For the rows that give none."`
	Column        string       `query:"column" maxLength:"200" doc:"The header of the phone column, or column_2 for a second that has none."`
	CountryColumn string       `query:"country_column" maxLength:"200" doc:"The header of the column that gives the phones' countries, or none."`
	Forget        bool         `query:"forget" doc:"Use no column that was named for an earlier file with these headers."`
	Encoding      string       `query:"encoding" maxLength:"40" doc:"Such as utf-8, gbk, big5 or windows-1252."`
	Sheet         string       `query:"sheet" maxLength:"100" doc:"The name of the workbook's sheet."`
	HiddenRows    string       `query:"hidden_rows" enum:"skip,include" doc:"What becomes of the rows that a workbook hides, as a filter does."`
}

// Imported is the result of importing a file.
type Imported struct {
	Rows       int               `json:"rows" doc:"The sum of added, already, skipped and rejected."`
	Added      int               `json:"added" doc:"With the entries whose scope grew to all."`
	Already    int               `json:"already" doc:"Those that were blocked as widely already, or that repeat an earlier row."`
	Skipped    int               `json:"skipped" doc:"Those that say that the person has not opted out, or agrees to marketing."`
	Rejected   int               `json:"rejected"`
	HiddenRows int               `json:"hidden_rows" doc:"The hidden rows that hidden_rows=skip left out."`
	Encoding   string            `json:"encoding,omitempty" doc:"What a text file was read as."`
	Remembered map[string]string `json:"remembered,omitempty" doc:"The options that were taken from an earlier file with these headers."`
	// Rejects has the first rejected rows, without their cells. The API gives the reasons in the caller's language.
	Rejects []sheet.RejectedRow `json:"-"`
}

// Import blocks the numbers in a file. It reads to the end before storing any, so a file that cannot be read changes
// nothing. If it is interrupted while storing, the file can be sent again.
func (s *Service) Import(ctx context.Context, merchant ident.Merchant, region, fileEncoding string, options ImportOptions, content io.Reader) (Imported, error) {
	file, size, err := importing.Spool(content)
	if err != nil {
		return Imported{}, err
	}
	defer importing.Discard(file)
	grant, err := s.budget.Reserve(ctx, memory.Need{Merchant: merchant, Bytes: sheet.MaxMemory, Lane: importing.LaneOf(size)})
	if err != nil {
		return Imported{}, err
	}
	defer grant.Release()

	numbers := &list{file: io.NewSectionReader(file, 0, size), options: options, region: roster.Region(region), fileEncoding: fileEncoding}
	remembered, err := s.applyHistory(ctx, merchant, numbers)
	if err != nil {
		return Imported{}, err
	}
	if err := numbers.each(func(listEntry) error { return ctx.Err() }); err != nil {
		return Imported{}, err
	}
	result, err := s.blockList(ctx, merchant, numbers)
	if err != nil {
		return Imported{}, fmt.Errorf("block the numbers: %w", err)
	}
	if err := s.saveHistory(ctx, merchant, numbers); err != nil {
		return Imported{}, fmt.Errorf("remember the columns: %w", err)
	}
	result.Remembered = remembered
	return result, nil
}

// blockList stores a list's numbers in batches, and counts its rows.
func (s *Service) blockList(ctx context.Context, merchant ident.Merchant, numbers *list) (Imported, error) {
	rejects := importing.NewRejects()
	defer rejects.Close()
	rejects.Limit = maxRejects
	result := Imported{Encoding: numbers.encoding, HiddenRows: numbers.hiddenRows}
	var pending []Entry
	commit := func() error {
		added, err := s.widen(ctx, merchant, pending)
		result.Added += added
		result.Already += len(pending) - added
		pending = pending[:0]
		return err
	}
	err := numbers.each(func(row listEntry) error {
		result.Rows++
		if row.fault != nil {
			return rejects.Add(sheet.Row{Line: row.line}, row.fault)
		}
		if row.notOptedOut {
			result.Skipped++
			return nil
		}
		reason := provider.Truncate(cmp.Or(row.reason, numbers.options.Reason), maxReasonLength)
		pending = append(pending, s.newEntry(row.phone, numbers.options.Scope, reason))
		if len(pending) < entriesPerCommit {
			return nil
		}
		return commit()
	})
	if err != nil {
		return Imported{}, err
	}
	if err := commit(); err != nil {
		return Imported{}, err
	}
	result.Rejected = rejects.Count()
	result.Rejects, err = rejects.Rows()
	return result, err
}

// widen adds entries, and counts those that block more, or for longer, than the number's existing entry.
func (s *Service) widen(ctx context.Context, merchant ident.Merchant, entries []Entry) (added int, err error) {
	outcomes, err := s.block(ctx, merchant, entries...)
	for _, outcome := range outcomes {
		if outcome.After.Scope != outcome.Before.Scope || !outcome.Before.IsOptOut() {
			added++
		}
	}
	return added, err
}
