package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestSettings(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	caps := []any{object{"count": 2.0, "hours": 24.0}}
	want := object{
		"send_window": object{"start": "08:00", "end": "21:00"}, "marketing_caps": caps, "require_approval": false, "require_consent": false,
		"file_encoding": "gbk",
	}
	require.Equal(t, want, shop.Call("GET /settings", nil))
	want["require_consent"] = true
	require.Equal(t, want, shop.Call("PATCH /settings", object{"require_consent": true}))
	want["send_window"] = nil
	require.Equal(t, want, shop.Call("PATCH /settings", object{"send_window": nil}))

	require.Contains(t, shop.Refused(422, "invalid_field", "PATCH /settings", object{"send_window": object{"start": "8am", "end": "21:00"}}),
		"send_window.start")
	shop.Refused(422, "invalid_window", "PATCH /settings", object{"send_window": object{"start": "09:00", "end": "09:00"}})
	answer := shop.Try("PATCH /settings", object{"marketing_caps": []object{{"count": 0, "hours": 1}}}, "Accept-Language", "zh")
	require.Equal(t, "marketing_caps[0].count: 不得小于 1", answer.Body["detail"])
}
