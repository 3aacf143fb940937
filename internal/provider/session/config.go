package session

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var (
	errNotASCII = problem.Define(problem.Invalid, "invalid_config", "give at most %d ASCII characters", "最多 %d 个 ASCII 字符")
	errStatuses = problem.Define(problem.Invalid, "invalid_config",
		"give numbers above 0, such as 0x08 or 103, between commas", "须为大于 0 的数字，如 0x08 或 103，以逗号分隔")
)

// Config is the settings that both protocols have.
type Config struct {
	Host        string `json:"host"`
	Port        int    `json:"port"`
	TLS         bool   `json:"tls"`
	Window      int    `json:"window"`
	KeepAlive   int    `json:"keep_alive_seconds"`
	DeadCodes   string `json:"dead_codes"`
	NotTaken    string `json:"not_taken_statuses"`
	Signature   string `json:"gateway_signature"`
	SignatureAt string `json:"gateway_signature_at"`
}

// Fields puts a protocol's own fields among those of Config.
func Fields(port, window int, own ...provider.Field) []provider.Field {
	return slices.Concat([]provider.Field{
		{Name: "host", Type: provider.Text, Required: true, Label: provider.Bilingual("Host", "网关地址")},
		{Name: "port", Type: provider.Integer, Min: 1, Max: 65535, Default: port, Label: provider.Bilingual("Port", "端口")},
		{Name: "tls", Type: provider.Switch, Default: false, Label: provider.Bilingual("Use TLS", "使用 TLS")},
	}, own, []provider.Field{
		{
			Name: "gateway_signature", Type: provider.Text, Label: provider.Bilingual("Signature that the gateway adds", "网关自动添加的签名"),
			Hint: provider.Bilingual("Only if the account has a fixed one. The channel then carries only templates with that signature, and leaves it to the gateway.",
				"仅当账号为固定签名时填写。填写后，此通道只发送使用该签名的模板，签名由网关添加。"),
		},
		{
			Name: "gateway_signature_at", Type: provider.Text, Choices: []string{atFront, atEnd}, Default: atFront, Advanced: true,
			Label: provider.Bilingual("Place of the gateway's signature", "网关签名的位置"),
			Hint:  provider.Bilingual("At the front of the message, or at its end.", "front 为短信开头，end 为短信结尾。"),
		},
		{
			Name: "window", Type: provider.Integer, Min: 1, Max: 1024, Default: window, Advanced: true,
			Label: provider.Bilingual("Window", "滑动窗口"),
			Hint:  provider.Bilingual("How many submits may await an answer at once.", "最多允许多少条提交同时等待应答。"),
		},
		{
			Name: "keep_alive_seconds", Type: provider.Integer, Min: 1, Max: 600, Default: 30, Advanced: true,
			Label: provider.Bilingual("Keep-alive (seconds)", "心跳间隔（秒）"),
		},
		{
			Name: "dead_codes", Type: provider.Text, Default: "MK:0001,MN:0001", Advanced: true,
			Label: provider.Bilingual("Codes of dead numbers", "空号状态码"),
			Hint:  provider.Bilingual("Receipt codes that mean a number does not exist, between commas.", "表示号码不存在的回执状态码，以逗号分隔。"),
		},
		{
			Name: "not_taken_statuses", Type: provider.Text, Advanced: true,
			Label: provider.Bilingual("Statuses that mean not taken", "表示未受理的应答状态"),
			Hint: provider.Bilingual("Such as 0x08 for no credit, between commas. Such messages go again, so list only what the provider never passes on.",
				"如余额不足时返回的 0x08，以逗号分隔。这些短信会重新发送，请只填写服务商确定不会下发的状态。"),
		},
	})
}

// Open returns the sender for one account. It makes no connection.
func (c Config) Open(client *egress.Client, account string, protocol Protocol) (provider.Sender, error) {
	if err := client.CheckHost(c.Host); err != nil {
		return nil, problem.In("config.host", err)
	}
	for _, listed := range list(c.NotTaken) {
		if parseStatus(listed) == 0 {
			return nil, errStatuses.New().At("config.not_taken_statuses")
		}
	}
	host := net.JoinHostPort(c.Host, strconv.Itoa(c.Port))
	description := provider.Description{
		Host: host, BatchSize: 1, InFlightLimit: c.Window, CountsParts: true, Signature: c.signature(),
		Destination: fmt.Sprintf("%s %q", host, account),
	}
	dial := func(ctx context.Context) (net.Conn, error) { return client.Dial(ctx, c.Host, c.Port, c.TLS) }
	return newSender(protocol, description, time.Duration(c.KeepAlive)*time.Second, dial), nil
}

// NumberFault returns Dead if the channel lists one of a receipt's codes, and otherwise "".
func (c Config) NumberFault(codes ...string) provider.NumberFault {
	for _, listed := range list(c.DeadCodes) {
		if slices.ContainsFunc(codes, func(code string) bool { return strings.EqualFold(code, listed) }) {
			return provider.Dead
		}
	}
	return ""
}

// ApplyNotTaken returns the usual result of a submit's status, or NotTaken if the channel lists that status as such.
func (c Config) ApplyNotTaken(status uint64, usual provider.Result) provider.Result {
	if status != 0 && slices.ContainsFunc(list(c.NotTaken), func(listed string) bool { return parseStatus(listed) == status }) {
		usual.Outcome = provider.NotTaken
	}
	return usual
}

func list(setting string) []string {
	return strings.FieldsFunc(setting, func(r rune) bool { return strings.ContainsRune(", ，、", r) })
}

// parseStatus reads a decimal or 0x number, with or without the prefix that a message's code has. It returns 0 for
// anything else.
func parseStatus(listed string) uint64 {
	digits, base := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(listed), "smpp_"), "cmpp_"), 10
	if hex, isHex := strings.CutPrefix(digits, "0x"); isHex {
		digits, base = hex, 16
	}
	status, err := strconv.ParseUint(digits, base, 32)
	if err != nil {
		return 0
	}
	return status
}

// ValidateASCII checks a setting that goes on the wire as it is.
func ValidateASCII(field, value string, maxLength int) error {
	if len(value) > maxLength || !IsPrintableASCII(value) {
		return errNotASCII.New(maxLength).At("config." + field)
	}
	return nil
}

// IsPrintableASCII reports whether text is all printable ASCII.
func IsPrintableASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
