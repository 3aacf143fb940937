package aliyuntest

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"  //nolint:gosec // The queues use it.
	"crypto/sha1" //nolint:gosec // The queues use it.
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

const temporaryID, temporarySecret = "STS.test-id", "temporary-secret"

var percent = strings.NewReplacer("+", "%20")

// token checks the older RPC signature.
func (q *Queues) token(r *http.Request) object {
	query := r.URL.Query()
	signature := query.Get("Signature")
	query.Del("Signature")
	at, _ := time.Parse("2006-01-02T15:04:05Z", query.Get("Timestamp"))
	if query.Get("AccessKeyId") != KeyID || query.Get("SignatureNonce") == "" || time.Since(at).Abs() > 15*time.Minute ||
		signature != sha1Of(Secret+"&", r.Method+"&"+url.QueryEscape(r.URL.Path)+"&"+url.QueryEscape(percent.Replace(query.Encode()))) {
		return refusal("SignatureDoesNotMatch")
	}
	query.Del("Timestamp")
	query.Del("SignatureNonce")
	q.calls = append(q.calls, smsapitest.Call{Action: r.Method + " token", Query: query, Headers: smsapitest.Headers(r, "X-Acs-Action", "X-Acs-Version")})
	if q.refusal != "" {
		return refusal(q.refusal)
	}
	return object{"Code": "OK", "MessageTokenDTO": object{
		"AccessKeyId": temporaryID, "AccessKeySecret": temporarySecret, "SecurityToken": fmt.Sprint(query.Get("MessageType"), "/", q.generation),
	}}
}

// authorize returns the code of what is wrong with a request to a queue, or "".
func (q *Queues) authorize(r *http.Request, queue string, body []byte) string {
	var own []string
	for name := range r.Header {
		if lower := strings.ToLower(name); strings.HasPrefix(lower, "x-mns-") {
			own = append(own, lower+":"+r.Header.Get(name)+"\n")
		}
	}
	slices.Sort(own)
	sum := md5.Sum(body) //nolint:gosec // See the import.
	checksum := base64.StdEncoding.EncodeToString([]byte(hex.EncodeToString(sum[:])))
	signed := fmt.Sprintf("%s\n%s\n%s\n%s\n%s%s",
		r.Method, r.Header.Get("Content-MD5"), r.Header.Get("Content-Type"), r.Header.Get("Date"), strings.Join(own, ""), r.RequestURI)
	at, _ := http.ParseTime(r.Header.Get("Date"))
	messageType, generation, _ := strings.Cut(r.Header.Get("Security-Token"), "/")
	switch {
	case r.Header.Get("Authorization") != "MNS "+temporaryID+":"+sha1Of(temporarySecret, signed) || time.Since(at).Abs() > 15*time.Minute:
		return "SignatureDoesNotMatch"
	case cmp.Or(r.Header.Get("Content-MD5"), checksum) != checksum:
		return "InvalidDigest"
	case generation != fmt.Sprint(q.generation):
		return "SecurityTokenExpired"
	case queue != ReplyQueue && queue != ReportQueue:
		return "QueueNotExist"
	case !strings.HasSuffix(queue, "-"+messageType):
		return "AccessDenied"
	}
	q.calls = append(q.calls, smsapitest.Call{
		Action: r.Method + " " + r.URL.Path, Query: r.URL.Query(), Body: string(body),
		Headers: smsapitest.Headers(r, "X-Mns-Version", "Security-Token", "Content-Type", "Content-MD5"),
	})
	return ""
}

func sha1Of(key, text string) string {
	hash := hmac.New(sha1.New, []byte(key))
	hash.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(hash.Sum(nil))
}
