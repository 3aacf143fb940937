package tencent

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

var (
	signed = regexp.MustCompile(`(?s)^(?:【([^】]*)】|\[([^]]*)])?\s*(.*?)\s*$`)
	stars  = regexp.MustCompile(`\*+`)
)

// recordOf returns a message's own record, or nil. If the send's response was lost, no serial number identifies the
// record. It must then be the only record with the message's time and text that no other call of ours accounts for, or
// could.
func recordOf(q provider.Lookup, records []record) *record {
	if len(q.References) > 0 {
		if at := slices.IndexFunc(records, func(r record) bool { return slices.Contains(q.References, r.SerialNo) }); at >= 0 {
			return &records[at]
		}
		return nil
	}
	own := provider.Attempt{At: q.SentAt, Text: q.Text}
	records = slices.DeleteFunc(records, func(r record) bool { return !r.mayMatch(own) || !r.showsTemplate(q) })
	var candidates []provider.Attempt
	for _, other := range q.OtherAttempts {
		switch {
		case len(other.References) > 0:
			records = slices.DeleteFunc(records, func(r record) bool { return slices.Contains(other.References, r.SerialNo) })
		case other.Outcome == provider.Accepted || other.Outcome == provider.Unknown:
			candidates = append(candidates, other)
		default:
			if at := slices.IndexFunc(records, func(r record) bool {
				return r.SendStatus == refused && r.RequestCode == other.Code && r.mayMatch(other)
			}); at >= 0 {
				records = slices.Delete(records, at, at+1)
			}
		}
	}
	if len(records) != 1 || slices.ContainsFunc(candidates, records[0].mayMatch) {
		return nil
	}
	return &records[0]
}

// mayMatch reports whether a record has a call's time and text. Tencent masks some of the values with stars.
func (r record) mayMatch(call provider.Attempt) bool {
	if begin, end := spanOf(call.At); r.SendTime < begin || r.SendTime > end {
		return false
	}
	listedSignature, listed := cutSignature(r.Content)
	signature, text := cutSignature(call.Text)
	if listedSignature != "" && signature != "" && listedSignature != signature {
		return false
	}
	shown := stars.Split(listed, -1)
	for i := range shown {
		shown[i] = regexp.QuoteMeta(shown[i])
	}
	fits, _ := regexp.MatchString(`(?s)^`+strings.Join(shown, ".+")+`$`, text) // What does not compile does not fit.
	return fits
}

// showsTemplate reports whether the stars hide no more than the values, since more could hide another template.
func (r record) showsTemplate(q provider.Lookup) bool {
	visible := func(text string) int { return utf8.RuneCountInString(stars.ReplaceAllString(text, "")) }
	_, listed := cutSignature(r.Content)
	_, text := cutSignature(q.Text)
	return visible(listed) >= max(visible(text)-visible(strings.Join(q.Values, "")), 1)
}

func cutSignature(text string) (signature, rest string) {
	parts := signed.FindStringSubmatch(text)
	return parts[1] + parts[2], parts[3]
}
