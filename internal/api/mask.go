package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
)

// maskPhones works on the whole answer, so that no route can forget it, and it finds the numbers in texts and attributes.
func (s *server) maskPhones(request huma.Context, _ string, body any) (any, error) {
	c, _ := request.Context().Value(callerKey{}).(caller)
	if !c.masked {
		return body, nil
	}
	if refusal, ok := body.(*Problem); ok {
		refusal.Detail = phone.MaskTyped(refusal.Detail, c.Merchant.Region)
		refusal.Field = phone.MaskTyped(refusal.Field, c.Merchant.Region)
		return refusal, nil
	}
	raw, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var answer map[string]any
	if err := decoder.Decode(&answer); err != nil {
		return nil, err
	}
	cursor, paged := answer["next_cursor"].(string)
	if maskWithin(answer, c.Merchant.Region, false); paged { // A cursor may be the last item's phone number.
		answer["next_cursor"] = s.Cursors.Seal(cursor)
	}
	return answer, nil
}

// madeByServer matches the fields of IDs, digests and signed links, which a mask would only break.
var madeByServer = regexp.MustCompile(`(^|_)(ids?|revision|path|url|hint|key)$`)

// maskWithin also masks JSON numbers among attributes, where a column of phone numbers may have been typed as numbers.
func maskWithin(value any, region string, inAttributes bool) any {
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
			value[i] = maskWithin(item, region, inAttributes)
		}
	case map[string]any:
		for key, item := range value {
			if inAttributes || !madeByServer.MatchString(key) {
				value[key] = maskWithin(item, region, inAttributes || key == "attributes")
			}
		}
		maskNames(value, region)
	}
	return value
}

// maskNames masks an object's keys, such as attributes named after the cells of a file that had no header.
func maskNames(object map[string]any, region string) {
	var telling []string
	for name := range object {
		if phone.MaskTyped(name, region) != name {
			telling = append(telling, name)
		}
	}
	slices.Sort(telling)
	for _, name := range telling {
		masked := phone.MaskTyped(name, region)
		for _, taken := object[masked]; taken; _, taken = object[masked] {
			masked += "*"
		}
		object[masked] = object[name]
		delete(object, name)
	}
}

// unsealCursor spoils a cursor that was not sealed here, since made-up ones would find a number digit by digit.
func (s *server) unsealCursor(r *http.Request) {
	query := r.URL.Query()
	if sealed := query.Get("cursor"); sealed != "" {
		cursor, ok := s.Cursors.Unseal(sealed)
		if !ok {
			cursor = "?"
		}
		query.Set("cursor", cursor)
	}
	r.URL.RawQuery = query.Encode()
}
