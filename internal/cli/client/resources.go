package client

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"net/url"
)

// These types hold the fields that the command line reads, and ignore the others, so that it works with later servers.

// Merchant is the owner of the key.
type Merchant struct {
	Name string `json:"name"`
}

// Channel is a merchant's connection to a provider.
type Channel struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Sandbox bool   `json:"sandbox"`
	Enabled bool   `json:"enabled"`
}

// Message is one recipient's text.
type Message struct {
	Phone string `json:"phone"`
	Text  string `json:"text"`
	Parts int64  `json:"parts"`
}

// Campaign is a campaign's state and counts.
type Campaign struct {
	ID          string           `json:"id"`
	State       string           `json:"state"`
	Counts      map[string]int64 `json:"counts"`
	Reasons     map[string]int64 `json:"reasons"`
	BilledParts int64            `json:"billed_parts"`
	WaitingFor  string           `json:"waiting_for"`
	Sandbox     bool             `json:"sandbox"`
	HeldUpBy    []struct {
		Name        string `json:"name"`
		FailureCode string `json:"failure_code"`
	} `json:"held_up_by"`
	Error *Problem `json:"error"`
}

// Ended reports whether nothing more will be sent.
func (c Campaign) Ended() bool {
	return c.State == "finished" || c.State == "cancelled" || c.State == "failed"
}

// Import is an import's state and counts.
type Import struct {
	ID         string `json:"id"`
	State      string `json:"state"`
	RowsRead   int64  `json:"rows_read"`
	Rows       int64  `json:"rows"`
	Created    int64  `json:"created"`
	Updated    int64  `json:"updated"`
	Duplicates int64  `json:"duplicates"`
	Rejected   int64  `json:"rejected"`
	HiddenRows int64  `json:"hidden_rows"`
	Encoding   string `json:"encoding"`
	Remembered *struct {
		Import  string            `json:"import_id"`
		Columns []string          `json:"columns"`
		Options map[string]string `json:"options"`
	} `json:"remembered"`
	Columns []struct {
		Header string `json:"header"`
		Note   string `json:"note"`
	} `json:"columns"`
	Error *Problem `json:"error"`
}

// StartImport uploads a file.
func (c *Client) StartImport(ctx context.Context, options url.Values, file io.Reader) (started Import, err error) {
	err = c.send(ctx, "POST /imports?"+options.Encode(), "application/octet-stream", io.NopCloser(file), decodeInto(&started))
	return started, err
}

// Reject is a row that an import left out.
type Reject struct{ Line, Reason string }

// Rejects returns the first of an import's rejected rows.
func (c *Client) Rejects(ctx context.Context, id string, limit int) (rejects []Reject, err error) {
	const line, reason = 0, 2
	err = c.send(ctx, "GET /imports/"+id+"/rejects", "", nil, func(body io.Reader) error {
		rows := csv.NewReader(body)
		rows.FieldsPerRecord = -1
		rows.LazyQuotes = true
		for header := true; len(rejects) < limit; header = false {
			row, err := rows.Read()
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case !header && len(row) > reason:
				rejects = append(rejects, Reject{Line: row[line], Reason: row[reason]})
			}
		}
		return nil
	})
	return rejects, err
}

// Preflight says what launching a campaign would do.
type Preflight struct {
	State      string `json:"state"`
	Revision   string `json:"revision"`
	Prices     string `json:"prices"`
	Checked    int64  `json:"checked"`
	Matched    int64  `json:"matched"`
	Excluded   int64  `json:"excluded"`
	Audience   int64  `json:"audience"`
	Sending    int64  `json:"sending"`
	Parts      int64  `json:"parts"`
	Unwilling  int64  `json:"unwilling"`
	Unrecorded int64  `json:"unrecorded"`
	LeftOut    []struct {
		Reason string `json:"reason"`
		Count  int64  `json:"count"`
	} `json:"left_out"`
	Defaults []struct {
		Field string `json:"field"`
		Count int64  `json:"count"`
	} `json:"defaults"`
	Warnings []struct {
		Code  string   `json:"code"`
		Words []string `json:"words"`
	} `json:"warnings"`
	Samples []Message `json:"samples"`
	Cost    *struct {
		Currency string `json:"currency"`
		Expected string `json:"expected"`
	} `json:"cost"`
	Error *Problem `json:"error"`
}
