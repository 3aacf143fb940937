package directory

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Value is an attribute's value in JSON: a string, a number or null. A number keeps its digits, so 12.50 stays 12.50.
type Value struct {
	// Text is what a message prints. It is empty for a missing value.
	Text     string
	IsNumber bool
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if digits, ok := field.Digits(v.Text); ok && v.IsNumber {
		return []byte(digits), nil
	}
	return json.Marshal(v.Text)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(raw []byte) error {
	*v = Value{}
	var number float64
	if bytes.Equal(raw, []byte("null")) || json.Unmarshal(raw, &number) != nil {
		err := json.Unmarshal(raw, &v.Text)
		v.Text = strings.TrimSpace(v.Text)
		return err
	}
	v.Text, v.IsNumber = string(raw), true
	if bytes.ContainsAny(raw, "eE") {
		v.Text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return nil
}

// inferType returns the type for a new attribute whose first value is v. Digits in a JSON string are text.
func (v Value) inferType() field.Type {
	if guessed := field.Guess(v.Text); guessed != field.Number || v.IsNumber {
		return guessed
	}
	return field.Text
}

// inMerchantZone converts a timestamp with an explicit offset to the merchant's zone, in which rules count days.
func (e *editor) inMerchantZone(ctx context.Context, kind field.Type, v Value) (Value, error) {
	if kind != field.Date || field.InZone(v.Text, time.UTC) == v.Text {
		return v, nil
	}
	owner, err := store.GetMerchant(ctx, e.tx, e.merchant)
	if err != nil {
		return v, fmt.Errorf("get merchant: %w", err)
	}
	zone, err := time.LoadLocation(owner.Timezone)
	if err != nil {
		return v, fmt.Errorf("load time zone: %w", err)
	}
	v.Text = field.InZone(v.Text, zone)
	return v, nil
}
