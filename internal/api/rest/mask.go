package rest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
)

// unmaskedFields matches the fields that the server generates, such as IDs, hashes and signed links. A mask would only
// break them.
var unmaskedFields = regexp.MustCompile(`(^|_)(ids?|revision|path|url|hint|key)$`)

// maskResponse masks the phone numbers in a masked caller's response. It works on the finished JSON, so no route can
// forget it, and it also finds the numbers inside texts and attributes.
func (rt *Router) maskResponse(request huma.Context, _ string, body any) (any, error) {
	c := callerOf(request.Context())
	if !c.Masked {
		return body, nil
	}
	if failure, ok := body.(*Problem); ok {
		failure.Detail = phone.MaskTyped(failure.Detail, c.Merchant.Region)
		failure.Field = phone.MaskTyped(failure.Field, c.Merchant.Region)
		return failure, nil
	}
	raw, err := json.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("encode the response to mask: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var response map[string]any
	if err := decoder.Decode(&response); err != nil {
		return nil, fmt.Errorf("decode the response to mask: %w", err)
	}
	cursor, hasCursor := response["next_cursor"].(string)
	maskValue(response, c.Merchant.Region, false)
	if hasCursor { // A cursor may be the last item's phone number.
		response["next_cursor"] = rt.deps.Cursors.Seal(cursor)
	}
	return response, nil
}

// maskValue masks a decoded JSON value, and changes arrays and objects in place. Among a customer's attributes it also
// masks JSON numbers, since a column of phone numbers may have been imported as numbers.
func maskValue(value any, region string, inAttributes bool) any {
	switch value := value.(type) {
	case string:
		return phone.MaskTyped(value, region)
	case json.Number:
		if !inAttributes {
			break
		}
		if masked := phone.MaskTyped(value.String(), region); masked != value.String() {
			return masked
		}
	case []any:
		for i, item := range value {
			value[i] = maskValue(item, region, inAttributes)
		}
	case map[string]any:
		for key, item := range value {
			if inAttributes || !unmaskedFields.MatchString(key) {
				value[key] = maskValue(item, region, inAttributes || key == "attributes")
			}
		}
		maskKeys(value, region)
	}
	return value
}

// maskKeys masks an object's keys, such as attributes named after the cells of a file that had no header. Keys that have
// the same mask get extra asterisks, so that no value is lost.
func maskKeys(object map[string]any, region string) {
	var keys []string
	for key := range object {
		if phone.MaskTyped(key, region) != key {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		masked := phone.MaskTyped(key, region)
		for hasKey(object, masked) {
			masked += "*"
		}
		object[masked] = object[key]
		delete(object, key)
	}
}

func hasKey(object map[string]any, key string) bool {
	_, found := object[key]
	return found
}

// unsealCursor replaces the sealed cursor in a request's query with its content. A cursor that was not sealed by
// maskResponse is replaced with an invalid one, since made-up cursors could find a number digit by digit.
func (rt *Router) unsealCursor(r *http.Request) {
	query := r.URL.Query()
	if sealed := query.Get("cursor"); sealed != "" {
		cursor, ok := rt.deps.Cursors.Unseal(sealed)
		if !ok {
			cursor = "?"
		}
		query.Set("cursor", cursor)
	}
	r.URL.RawQuery = query.Encode()
}
