package send

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
)

var warningMessages = map[string]string{
	"unknown_field":     "The file has no column for",
	"not_a_variable":    "This is no variable, and would be sent as it stands:",
	"opt_out_in_notice": "Those who opted out do not get it, since it says:",
}

// review prints the campaign's preflight and returns it. It returns an error if nobody would be sent anything.
func (r *runner) review(ctx context.Context, imported client.Import) (preflight client.Preflight, err error) {
	if r.Rule == matchAll {
		r.out.Heading("Pick everyone in the file")
	} else {
		r.out.Heading("Pick %s", r.Rule)
	}
	progress := r.out.NewProgress("customers")
	method := "POST" // The first request starts the preflight, and the later ones read it.
	err = r.poll(ctx, progress, func() (bool, error) {
		latest, err := client.Call[client.Preflight](ctx, r.api, method+" /campaigns/"+r.campaign+"/statement", nil)
		if err != nil {
			return false, err
		}
		preflight = latest
		method = "GET"
		progress.Update(preflight.Checked, preflight.Audience)
		return preflight.State != "running", nil
	})
	if err != nil {
		return preflight, err
	}
	if preflight.Error != nil {
		return preflight, preflight.Error
	}
	r.out.Line("  %d of %s", preflight.Matched, r.out.Count(imported.Created+imported.Updated, "customer", "customers"))
	r.printPreflight(preflight)
	switch {
	case preflight.Matched == 0:
		err = errors.New("nobody in the file matches")
	case preflight.Sending == 0:
		err = errors.New("all who match would be left out")
	}
	return preflight, err
}

func (r *runner) printPreflight(preflight client.Preflight) {
	if preflight.Excluded > 0 {
		r.out.Line("  %d left out: the file says that they refuse marketing", preflight.Excluded)
	}
	for _, group := range preflight.LeftOut {
		r.out.Line("  %d left out: %s", group.Count, group.Reason)
	}
	for _, group := range preflight.Defaults {
		r.out.Line("  %d with the default for ${%s}", group.Count, group.Field)
	}
	if preflight.Unrecorded > 0 {
		r.out.Line("  %d with no consent on record", preflight.Unrecorded)
	}
	if preflight.Unwilling > 0 {
		r.out.Line("  %d who have refused marketing get it all the same", preflight.Unwilling)
	}
	for _, warning := range preflight.Warnings {
		r.out.Line("  %s %s", cmp.Or(warningMessages[warning.Code], "Providers may refuse:"), strings.Join(warning.Words, ", "))
	}
	if len(preflight.Samples) > 0 {
		first := preflight.Samples[0]
		r.out.Line("  The first, %s, gets this in %s:", first.Phone, r.out.Count(first.Parts, "part", "parts"))
		r.out.Line("  %s", first.Text)
	}
	if cost := preflight.Cost; cost != nil {
		r.out.Line("  It should cost %s %s in all.", cost.Expected, cost.Currency)
	}
}
