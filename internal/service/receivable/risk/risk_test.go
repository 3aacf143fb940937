package risk_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/risk"
)

func TestTheDefaultRulesGradeByDaysAmountAndHistory(t *testing.T) {
	grader, err := risk.Default.Parse()
	require.NoError(t, err)
	facts := []risk.Facts{
		{DaysOverdue: 15, Amount: 9999, UsualDaysLate: risk.Unknown},
		{DaysOverdue: 16, Amount: 1, UsualDaysLate: risk.Unknown},
		{DaysOverdue: 8, Amount: 1, UsualDaysLate: 0},
		{DaysOverdue: 16, Amount: 100_000, UsualDaysLate: risk.Unknown},
		{DaysOverdue: 61, Amount: 1, UsualDaysLate: 90},
	}
	want := []string{risk.Low, risk.Medium, risk.Medium, risk.High, risk.High}
	// The facts are repeated so that they span several of the blocks in which rules are evaluated.
	require.Equal(t, slices.Repeat(want, rule.BlockSize), grader.Grade(slices.Repeat(facts, rule.BlockSize)))
}

func TestARuleCannotUseACustomersFields(t *testing.T) {
	_, err := risk.RiskRules{High: "amount > 1", Medium: `name == "x"`}.Parse()
	require.Error(t, err)
	require.Equal(t, "unknown_field", problem.From(err).Code)
	require.Equal(t, "risk.medium", problem.From(err).Field)
}
