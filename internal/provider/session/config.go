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
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var errPlain = problem.Define(problem.Invalid, "invalid_config", "give at most %d ASCII characters", "最多 %d 个 ASCII 字符")

// Config is the settings that both protocols have.
type Config struct {
	Host      string `json:"host"`
	Port      int    `json:"port"`
	TLS       bool   `json:"tls"`
	Window    int    `json:"window"`
	KeepAlive int    `json:"keep_alive_seconds"`
	DeadCodes string `json:"dead_codes"`
}

// Fields puts a protocol's own fields among those of Config.
func Fields(port, window int, own ...provider.Field) []provider.Field {
	return slices.Concat([]provider.Field{
		{Name: "host", Type: provider.Text, Required: true, Label: provider.Say("Host", "网关地址")},
		{Name: "port", Type: provider.Integer, Least: 1, Most: 65535, Default: port, Label: provider.Say("Port", "端口")},
		{Name: "tls", Type: provider.Switch, Default: false, Label: provider.Say("Use TLS", "使用 TLS")},
	}, own, []provider.Field{
		{
			Name: "window", Type: provider.Integer, Least: 1, Most: 1024, Default: window, Advanced: true,
			Label: provider.Say("Window", "滑动窗口"),
			Hint:  provider.Say("How many submits may await an answer at once.", "最多允许多少条提交同时等待应答。"),
		},
		{
			Name: "keep_alive_seconds", Type: provider.Integer, Least: 1, Most: 600, Default: 30, Advanced: true,
			Label: provider.Say("Keep-alive (seconds)", "心跳间隔（秒）"),
		},
		{
			Name: "dead_codes", Type: provider.Text, Default: "MK:0001,MN:0001", Advanced: true,
			Label: provider.Say("Codes of dead numbers", "空号状态码"),
			Hint:  provider.Say("Receipt codes that mean a number does not exist, between commas.", "表示号码不存在的回执状态码，以逗号分隔。"),
		},
	})
}

// Open returns the link to one account. It makes no connection.
func (c Config) Open(client *egress.Client, account string, protocol Protocol) (provider.Sender, error) {
	if err := client.CheckHost(c.Host); err != nil {
		return nil, problem.In("config.host", err)
	}
	host := net.JoinHostPort(c.Host, strconv.Itoa(c.Port))
	description := provider.Description{
		Host: host, BatchSize: 1, MostInFlight: c.Window, CountsParts: true, Destination: fmt.Sprintf("%s %q", host, account),
	}
	dial := func(ctx context.Context) (net.Conn, error) { return client.Dial(ctx, c.Host, c.Port, c.TLS) }
	return newLink(protocol, description, time.Duration(c.KeepAlive)*time.Second, dial), nil
}

// Fault is Dead if the channel lists one of a receipt's codes.
func (c Config) Fault(codes ...string) provider.NumberFault {
	for listed := range strings.FieldsFuncSeq(c.DeadCodes, func(r rune) bool { return strings.ContainsRune(", ，", r) }) {
		if slices.ContainsFunc(codes, func(code string) bool { return strings.EqualFold(code, listed) }) {
			return provider.Dead
		}
	}
	return ""
}

// CheckPlain checks a setting that goes on the wire as it is.
func CheckPlain(field, value string, longest int) error {
	if len(value) > longest || !IsPlain(value) {
		return errPlain.New(longest).At("config." + field)
	}
	return nil
}

// IsPlain reports whether text is all printable ASCII.
func IsPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
