package problem_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	errMissing = problem.Define(problem.NotFound, "missing", "no %s", "没有%s")
	errRow     = problem.Define(problem.Invalid, "row", "row %d: %s", "第 %d 行：%s")
)

func TestNestedProblemsKeepTheLanguage(t *testing.T) {
	found := errRow.New(3, errMissing.New("x"))
	require.Equal(t, "row 3: no x", found.Detail(problem.English))
	require.Equal(t, "第 3 行：没有x", found.Detail(problem.Chinese))
}

func TestAMissingReferenceIsInvalidInput(t *testing.T) {
	err := problem.In("template_id", fmt.Errorf("wrapped: %w", errMissing.New("template")))
	require.ErrorIs(t, err, errMissing)
	require.NotErrorIs(t, err, errRow)
	require.Equal(t, problem.Invalid, problem.From(err).Kind)
	require.EqualError(t, err, "template_id: no template")

	internal := errors.New("disk")
	require.Equal(t, internal, problem.In("x", internal))
	require.NoError(t, problem.In("x", nil))
}
