package aliyun

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	version   = "2017-05-25"
	algorithm = "ACS3-HMAC-SHA256"
	success   = "OK"
)

// call signs and makes a request. It returns the response, and Aliyun's code if the response has one.
func (s *sender) call(ctx context.Context, action string, query, form url.Values) (response egress.Response, code string, err error) {
	request := egress.Request{Query: encode(query), Body: []byte(encode(form)), Header: http.Header{"Accept": {"application/json"}}}
	signed := map[string]string{
		"host": s.target.Host(), "x-acs-action": action, "x-acs-version": version,
		"x-acs-date": time.Now().UTC().Format(time.RFC3339), "x-acs-signature-nonce": rand.Text(),
		"x-acs-content-sha256": fmt.Sprintf("%x", sha256.Sum256(request.Body)),
	}
	if form != nil {
		signed["content-type"] = "application/x-www-form-urlencoded"
	}
	for name, value := range signed {
		if name != "host" { // The target writes it.
			request.Header.Set(name, value)
		}
	}
	request.Header.Set("Authorization", authorization(s.config.KeyID, s.config.KeySecret, request.Query, signed))
	response, err = s.target.Do(ctx, request)
	if err != nil {
		return response, "", err
	}
	var parsed struct{ Code string }
	_ = json.Unmarshal(response.Body, &parsed) // A body that is not JSON has no code.
	if parsed.Code == success && response.Status != http.StatusOK {
		return egress.Response{Status: http.StatusOK}, "", nil // The response contradicts itself, so its status proves nothing either.
	}
	return response, parsed.Code, nil
}

// query makes a call that sends no message, and decodes its response.
func (s *sender) query(ctx context.Context, action string, query url.Values, into any) error {
	switch response, code, err := s.call(ctx, action, query, nil); {
	case err != nil:
		return err
	case code == "":
		return smsapi.StatusError(response)
	case code != success:
		return smsapi.APIError(smsapi.SafeCode(code))
	case json.Unmarshal(response.Body, into) != nil:
		return smsapi.APIError(provider.Unreadable)
	}
	return nil
}

// encode follows RFC 3986, which the signature needs.
func encode(values url.Values) string { return strings.ReplaceAll(values.Encode(), "+", "%20") }

// authorization returns signature V3 of a POST to /. The headers' names must be in lower case.
func authorization(keyID, secret, query string, headers map[string]string) string {
	names := slices.Sorted(maps.Keys(headers))
	canonical := sha256.New()
	fmt.Fprintf(canonical, "POST\n/\n%s\n", query)
	for _, name := range names {
		fmt.Fprintf(canonical, "%s:%s\n", name, headers[name])
	}
	fmt.Fprintf(canonical, "\n%s\n%s", strings.Join(names, ";"), headers["x-acs-content-sha256"])
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%s\n%x", algorithm, canonical.Sum(nil))
	return fmt.Sprintf("%s Credential=%s,SignedHeaders=%s,Signature=%x", algorithm, keyID, strings.Join(names, ";"), mac.Sum(nil))
}
