package tencent

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	version     = "2021-01-11"
	algorithm   = "TC3-HMAC-SHA256"
	contentType = "application/json"
	pageSize    = 100
)

type object = map[string]any

// call signs and makes a request, and decodes a successful response into a struct. Any other complete response is not
// ok, and may have a code.
func (s *sender) call(ctx context.Context, action string, parameters object, into any) (response egress.Response, code string, ok bool, err error) {
	host := (&url.URL{Host: s.target.Host()}).Hostname() // Tencent's SDK signs it without a port.
	call := signedRequest{service: "sms", host: host, contentType: contentType, at: time.Now(), body: smsapi.JSON(parameters)}
	response, err = s.target.Do(ctx, egress.Request{Body: call.body, Header: http.Header{
		"X-TC-Action": {action}, "X-TC-Timestamp": {strconv.FormatInt(call.at.Unix(), 10)},
		"Authorization": {call.authorization(s.config.SecretID, s.config.SecretKey)},
	}})
	var envelope struct {
		Response *struct{ Error *struct{ Code string } }
	}
	switch {
	case err != nil:
		return response, "", false, err
	case json.Unmarshal(response.Body, &envelope) != nil || envelope.Response == nil:
		return response, "", false, nil //nolint:nilerr // A garbled answer is still an answer, with a status.
	case envelope.Response.Error != nil:
		return response, envelope.Response.Error.Code, false, nil
	}
	ok = json.Unmarshal(response.Body, &struct{ Response any }{into}) == nil
	return response, "", ok, nil
}

// query makes a call that sends no message, and decodes its response.
func (s *sender) query(ctx context.Context, action string, parameters object, into any) error {
	switch response, code, ok, err := s.call(ctx, action, parameters, into); {
	case err != nil:
		return err
	case code != "":
		return smsapi.APIError(smsapi.SafeCode(code))
	case !ok || response.Status != http.StatusOK:
		return smsapi.StatusError(response)
	}
	return nil
}

// Check asks for an hour's statistics. Unlike a listing, that tries the application too, and is open to every account.
func (s *sender) Check(ctx context.Context) provider.Result {
	hour := time.Now().UTC().Add(-24 * time.Hour).Format("2006010215")
	return smsapi.CheckResult(s.query(ctx, "SendStatusStatistics",
		object{"SmsSdkAppId": s.config.AppID, "BeginTime": hour, "EndTime": hour, "Limit": 0, "Offset": 0}, &struct{}{}))
}

// signedRequest holds what the signature of a POST to / covers.
type signedRequest struct {
	service, host, contentType string
	at                         time.Time
	body                       []byte
}

func (c signedRequest) authorization(secretID, secretKey string) string {
	const signedHeaders = "content-type;host"
	canonical := fmt.Appendf(nil, "POST\n/\n\ncontent-type:%s\nhost:%s\n\n%s\n%x", c.contentType, c.host, signedHeaders, sha256.Sum256(c.body))
	date := c.at.UTC().Format(time.DateOnly)
	scope := date + "/" + c.service + "/tc3_request"
	toSign := fmt.Sprintf("%s\n%d\n%s\n%x", algorithm, c.at.Unix(), scope, sha256.Sum256(canonical))
	key := []byte("TC3" + secretKey)
	for _, step := range []string{date, c.service, "tc3_request", toSign} {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(step))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%s Credential=%s/%s, SignedHeaders=%s, Signature=%x", algorithm, secretID, scope, signedHeaders, key)
}
