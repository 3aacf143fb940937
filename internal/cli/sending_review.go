package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
)

var warningWords = map[string]string{
	"unknown_field":     "The file has no column for",
	"not_a_variable":    "This is no variable, and would be sent as it stands:",
	"opt_out_in_notice": "Those who opted out do not get it, since it says:",
}

// review prints the campaign's statement, and returns it unless nobody would be sent anything.
func (s *sending) review(ctx context.Context, imported client.Import) (statement client.Statement, err error) {
	if s.rule == everyone {
		s.out.heading("Pick everyone in the file")
	} else {
		s.out.heading("Pick %s", s.rule)
	}
	meter, method := s.out.meter("customers"), "POST"
	err = s.poll(ctx, meter, func() (bool, error) {
		latest, err := client.Call[client.Statement](ctx, s.api, method+" /campaigns/"+s.campaign+"/statement", nil)
		if err != nil {
			return false, err
		}
		statement, method = latest, "GET"
		meter.show(statement.Checked, statement.Audience)
		return statement.State != "running", nil
	})
	if err != nil {
		return statement, err
	}
	if statement.Error != nil {
		return statement, statement.Error
	}
	s.out.say("  %d of %s", statement.Matched, s.out.count(imported.Created+imported.Updated, "customer", "customers"))
	s.sayStatement(statement)
	switch {
	case statement.Matched == 0:
		err = errors.New("nobody in the file matches")
	case statement.Sending == 0:
		err = errors.New("all who match would be left out")
	}
	return statement, err
}

func (s *sending) sayStatement(statement client.Statement) {
	if statement.Excluded > 0 {
		s.out.say("  %d left out: the file says that they refuse marketing", statement.Excluded)
	}
	for _, group := range statement.LeftOut {
		s.out.say("  %d left out: %s", group.Count, group.Reason)
	}
	for _, group := range statement.Defaults {
		s.out.say("  %d with the default for ${%s}", group.Count, group.Field)
	}
	if statement.Unrecorded > 0 {
		s.out.say("  %d with no consent on record", statement.Unrecorded)
	}
	if statement.Unwilling > 0 {
		s.out.say("  %d who have refused marketing get it all the same", statement.Unwilling)
	}
	for _, warning := range statement.Warnings {
		s.out.say("  %s %s", cmp.Or(warningWords[warning.Code], "Providers may refuse:"), strings.Join(warning.Words, ", "))
	}
	if len(statement.Samples) > 0 {
		first := statement.Samples[0]
		s.out.say("  The first, %s, gets this in %s:", first.Phone, s.out.count(first.Parts, "part", "parts"))
		s.out.say("  %s", first.Text)
	}
	if cost := statement.Cost; cost != nil {
		s.out.say("  It should cost %s %s in all.", cost.Expected, cost.Currency)
	}
}
