package health

import (
	"strings"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	textStatus = alert.DefineText("the provider answers with HTTP status %s", "服务商返回 HTTP 状态 %s")
	textCause  = map[string]*problem.Definition{
		"connection_failed":    alert.DefineText("no connection could be made", "无法建立连接"),
		"dns_failed":           alert.DefineText("the host's name was not found", "域名无法解析"),
		"bad_certificate":      alert.DefineText("the certificate is not trusted", "证书不受信任"),
		"private_address":      alert.DefineText("the address is a private one", "不允许访问内网地址"),
		"needs_tls":            alert.DefineText("on this network, a host given by its name must use HTTPS or TLS; use that, or give its IP address", "在此网络中，按域名访问须使用 HTTPS 或 TLS；请改用加密连接，或填写 IP 地址"),
		"proxy_unreachable":    alert.DefineText("the operator's proxy cannot be reached", "无法连接运维配置的代理"),
		"proxy_login_refused":  alert.DefineText("the operator's proxy refused its login", "运维配置的代理拒绝了登录"),
		"proxy_refused":        alert.DefineText("the operator's proxy does not allow this host or port", "运维配置的代理不允许访问该主机或端口"),
		"proxy_cannot_connect": alert.DefineText("the operator's proxy could not reach the host", "运维配置的代理无法连接该主机"),
		"not_stored":           alert.DefineText("what came could not be stored", "无法保存拉取到的内容"),
		"pulled_elsewhere":     alert.DefineText("another channel pulls them", "已由其他通道拉取"),
		"bad_credentials":      alert.DefineText("the account or its password was refused", "账号或密码被拒绝"),
		"already_bound":        alert.DefineText("the account is logged in elsewhere, and allows no more logins", "账号已在别处登录，且不允许更多连接"),
		"address_not_allowed":  alert.DefineText("the gateway does not allow this server's IP address", "网关不允许本服务器的 IP 地址"),
		"wrong_version":        alert.DefineText("the gateway speaks another version of the protocol", "网关使用的协议版本不同"),
		"connection_lost":      alert.DefineText("the connection was lost", "连接已断开"),
		"timeout":              alert.DefineText("no answer came in time", "等待答复超时"),
		"timeout_too_short":    alert.DefineText("a long message cannot be sent within its time-out", "超时时间内无法发完一条长短信"),
		"unreadable_answer":    alert.DefineText("the answer could not be read", "无法解析答复"),
	}
)

// causeOf puts a channel's code into words, unless it is the provider's own.
func causeOf(code string) any {
	if status, ok := strings.CutPrefix(code, "http_"); ok {
		return textStatus.New(status)
	}
	if text, ok := textCause[code]; ok {
		return text.New()
	}
	return code
}
