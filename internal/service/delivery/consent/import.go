package consent

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

const (
	// Sending waits for each transaction.
	entriesPerCommit = 1000
	mostRejects      = 100
	longestReason    = 500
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

// Imported is what became of a file's rows.
type Imported struct {
	Rows       int               `json:"rows" doc:"The sum of added, already, skipped and rejected."`
	Added      int               `json:"added" doc:"With the entries whose scope grew to all."`
	Already    int               `json:"already" doc:"Those that were blocked as widely already, or that repeat an earlier row."`
	Skipped    int               `json:"skipped" doc:"Those that say that the person has not opted out, or agrees to marketing."`
	Rejected   int               `json:"rejected"`
	HiddenRows int               `json:"hidden_rows" doc:"The hidden rows that hidden_rows=skip left out."`
	Encoding   string            `json:"encoding,omitempty" doc:"What a text file was read as."`
	Remembered map[string]string `json:"remembered,omitempty" doc:"The options that were taken from an earlier file with these headers."`
	// Rejects is the first of them. The API words them in the reader's language.
	Rejects []Reject `json:"-"`
}

// Reject is a row that names no number.
type Reject struct {
	Line  int
	Fault *problem.Problem
}

// Import blocks the numbers in a file. It reads to the end before it stores any, so a file that cannot be read changes
// nothing. One that is cut short while storing can be sent again.
func (s *Service) Import(ctx context.Context, merchant ident.Merchant, region, fileEncoding string, options ImportOptions, content io.Reader) (result Imported, err error) {
	file, err := os.CreateTemp("", "hongyan-blacklist-")
	if err != nil {
		return result, err
	}
	if os.Remove(file.Name()) != nil { // With no name it cannot outlive a crash. Windows refuses while it is open.
		defer os.Remove(file.Name())
	}
	defer file.Close()
	size, err := io.Copy(file, io.LimitReader(content, sheet.MaxFileBytes+1))
	if err != nil {
		return result, err
	}
	grant, err := s.budget.Reserve(ctx, memory.Need{Merchant: merchant, Bytes: sheet.MaxMemory, Lane: importing.LaneOf(size)})
	if err != nil {
		return result, err
	}
	defer grant.Release()
	numbers := &list{file: io.NewSectionReader(file, 0, size), options: options, region: roster.Region(region), fileEncoding: fileEncoding}
	if err := s.recallColumns(ctx, merchant, numbers, &result); err != nil {
		return result, err
	}
	if err := numbers.each(func(listed) error { return ctx.Err() }); err != nil {
		return result, err
	}

	var waiting []Entry
	commit := func() error {
		added, err := s.widen(ctx, merchant, waiting)
		result.Added, result.Already, waiting = result.Added+added, result.Already+len(waiting)-added, waiting[:0]
		return err
	}
	err = numbers.each(func(row listed) error {
		if result.Rows++; row.fault != nil {
			if result.Rejected++; result.Rejected <= mostRejects {
				result.Rejects = append(result.Rejects, Reject{Line: row.line, Fault: row.fault})
			}
			return nil
		}
		if row.willing {
			result.Skipped++
			return nil
		}
		waiting = append(waiting, s.newEntry(row.phone, options.Scope, provider.Clip(cmp.Or(row.reason, options.Reason), longestReason)))
		if len(waiting) < entriesPerCommit {
			return nil
		}
		return commit()
	})
	if err == nil {
		err = commit()
	}
	if err == nil {
		err = s.learnColumns(ctx, merchant, numbers)
	}
	result.Encoding, result.HiddenRows = numbers.encoding, numbers.hiddenRows
	return result, err
}

// widen adds entries, and counts those that block more or longer than their numbers' present ones.
func (s *Service) widen(ctx context.Context, merchant ident.Merchant, entries []Entry) (added int, err error) {
	outcomes, err := s.block(ctx, merchant, entries...)
	for _, outcome := range outcomes {
		if outcome.After.Scope != outcome.Before.Scope || !outcome.Before.IsOptOut() {
			added++
		}
	}
	return added, err
}
