package aliyun

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // Aliyun's queues take no other signature.
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// tokenTTL is how long a token is cached, as in Aliyun's SDK.
const tokenTTL = 8 * time.Minute

// token is a temporary key to one queue.
type token struct {
	AccessKeyID, AccessKeySecret, SecurityToken string
	fetchedAt                                   time.Time
}

func (q *queue) currentToken(ctx context.Context) (*token, error) {
	if cached := q.token.Load(); cached != nil && time.Since(cached.fetchedAt) < tokenTTL {
		return cached, nil
	}
	response, err := q.tokens.Do(ctx, q.tokenRequest())
	if err != nil {
		return nil, err
	}
	var parsed struct {
		Code            string
		MessageTokenDTO token
	}
	_ = json.Unmarshal(response.Body, &parsed) // A body that is not JSON has no code.
	fresh := &parsed.MessageTokenDTO
	switch {
	case parsed.Code == "":
		return nil, smsapi.StatusError(response)
	case parsed.Code != success:
		return nil, smsapi.APIError(smsapi.SafeCode(parsed.Code))
	case fresh.AccessKeyID == "" || fresh.AccessKeySecret == "" || fresh.SecurityToken == "":
		return nil, smsapi.APIError(provider.Unreadable)
	}
	fresh.fetchedAt = time.Now()
	q.token.Store(fresh)
	return fresh, nil
}

// tokenRequest has the older RPC signature, which is the only one that this API is known to take.
func (q *queue) tokenRequest() egress.Request {
	const action = "QueryTokenForMnsQueue"
	query := url.Values{
		"Action": {action}, "Version": {version}, "Format": {"JSON"}, "MessageType": {q.messageType}, "QueueName": {q.name},
		"AccessKeyId": {q.config.KeyID}, "Timestamp": {time.Now().UTC().Format(time.RFC3339)},
		"SignatureMethod": {"HMAC-SHA1"}, "SignatureVersion": {"1.0"}, "SignatureNonce": {rand.Text()},
	}
	query.Set("Signature", signSHA1(q.config.KeySecret+"&", "GET&%2F&"+url.QueryEscape(encode(query))))
	return egress.Request{Method: http.MethodGet, Query: encode(query), Header: http.Header{"X-Acs-Action": {action}, "X-Acs-Version": {version}}}
}

func signSHA1(key, text string) string {
	mac := hmac.New(sha1.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
