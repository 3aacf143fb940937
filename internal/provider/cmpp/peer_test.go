//go:build peers

package cmpp_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/cmpp"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

// smsGate is testdata/smsgate/Gateway.java.
type smsGate struct {
	port   int
	mutex  sync.Mutex
	events []string
}

func startSMSGate(t *testing.T) *smsGate {
	java := exec.Command("java", "-XX:TieredStopAtLevel=1", "-cp", "lib/*", "Gateway.java")
	java.Dir, java.Stderr = "testdata/smsgate", t.Output()
	input, err := java.StdinPipe()
	require.NoError(t, err)
	output, err := java.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, java.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = java.Wait()
	})
	lines, g := bufio.NewScanner(output), &smsGate{}
	require.True(t, lines.Scan(), "this needs a JDK from 17 on, and the libraries that make test-peers fetches")
	g.port, err = strconv.Atoi(lines.Text())
	require.NoError(t, err)
	go func() {
		for lines.Scan() {
			g.mutex.Lock()
			g.events = append(g.events, lines.Text())
			g.mutex.Unlock()
		}
	}()
	return g
}

// seen returns the rest of each event that has a prefix.
func (g *smsGate) seen(start string) (rests []string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, event := range g.events {
		if rest, ok := strings.CutPrefix(event, start); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

// peerAccount is an account of the gateway, in one version and with some of its quirks.
type peerAccount struct {
	*smsGate
	version, habits string
}

func (a peerAccount) logIn(t *testing.T, password string) (provider.Sender, *providertest.Inbox) {
	a.mutex.Lock()
	a.events = nil
	a.mutex.Unlock()
	return providertest.Open(t, cmpp.Kind, map[string]any{
		"host": "127.0.0.1", "port": a.port, "version": a.version, "source": "10690001",
		"account": strings.ReplaceAll(a.version, ".", "") + a.habits, "password": password,
	})
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, time.Minute, 10*time.Millisecond)
}

func TestPeerSMSGate(t *testing.T) {
	gateway := startSMSGate(t)
	for _, version := range []string{"2.0", "3.0"} {
		t.Run(version+"/a wrong password", peerAccount{gateway, version, "____"}.refusesAWrongPassword)
		t.Run(version+"/a short account", peerAccount{gateway, version, ""}.readsAndReports)
		for name, habits := range map[string][2]string{"answering each part": {"____", "t___"}, "answering once joined": {"j___", "jt__"}} {
			t.Run(version+"/"+name+"/messages and reports", peerAccount{gateway, version, habits[0]}.readsAndReports)
			t.Run(version+"/"+name+"/replies", peerAccount{gateway, version, habits[0]}.replies)
			t.Run(version+"/"+name+"/throttling", peerAccount{gateway, version, habits[1]}.throttles)
		}
	}
}

func (a peerAccount) refusesAWrongPassword(t *testing.T) {
	sender, _ := a.logIn(t, "wrong")
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "bad_credentials"}, sender.(provider.Checker).Check(t.Context()))
}

func (a peerAccount) readsAndReports(t *testing.T) {
	sender, inbox := a.logIn(t, "secret")
	require.Equal(t, provider.Accepted, sender.(provider.Checker).Check(t.Context()).Outcome)
	var (
		messages []string
		receipts []provider.Receipt
	)
	for _, c := range []struct {
		to, dialled, text string
		parts             int
	}{
		{"+8613800138000", "13800138000", "【鸿雁】您的验证码是 123456", 1},
		{"+8613800138000", "13800138000", "【鸿雁】" + strings.Repeat("雁", 67), 2},
		{"+8613800138000", "13800138000", "【鸿雁】" + strings.Repeat("长", 62) + "😎" + strings.Repeat("短", 430), 8},
		{"+14155550123", "0014155550123", strings.Repeat("Hello, abroad. ", 20) + "Bye", 2},
		{"+8613800134444", "13800134444", "【鸿雁】空号", 1},
	} {
		result := providertest.Send(t, sender, provider.Message{ID: c.text, To: c.to, Text: c.text}).Results[0]
		require.Equal(t, provider.Accepted, result.Outcome, result.Code)
		require.Len(t, result.References, c.parts)
		messages = append(messages, c.dialled+" "+c.text)
		for _, reference := range result.References {
			receipt := provider.Receipt{Reference: reference, Delivered: true, Code: "DELIVRD"}
			if strings.HasSuffix(c.to, "4444") {
				receipt = provider.Receipt{Reference: reference, Code: "MK:0001", Fault: provider.Dead}
			}
			receipts = append(receipts, receipt)
		}
	}
	eventually(t, func(t *assert.CollectT) {
		inbound, malformed := inbox.Seen()
		assert.Equal(t, messages, a.seen("message 10690001 "))
		assert.ElementsMatch(t, receipts, inbound.Receipts)
		assert.Equal(t, slices.Repeat([]string{"0"}, len(receipts)), a.seen("acknowledged "))
		assert.Zero(t, malformed)
	})
}

func (a peerAccount) replies(t *testing.T) {
	sender, inbox := a.logIn(t, "secret")
	texts := []string{"R", "退订", strings.Repeat("请不要再给我发短信了。", 15), strings.Repeat("No more, please. ", 12) + "STOP"}
	for _, text := range texts {
		providertest.Send(t, sender, provider.Message{ID: text, To: "+8613800138000", Text: "echo " + text})
	}
	eventually(t, func(t *assert.CollectT) {
		inbound, malformed := inbox.Seen()
		var received []string
		for _, reply := range inbound.Replies {
			assert.Equal(t, "+8613800138000", reply.From)
			received = append(received, reply.Text)
		}
		assert.ElementsMatch(t, texts, received)
		assert.Zero(t, malformed)
	})
}

// throttles sends as the dispatcher does: as many at once as the window takes, and again only what was not taken.
func (a peerAccount) throttles(t *testing.T) {
	const count, parts = 30, 3
	sender, _ := a.logIn(t, "secret")
	var (
		messages []string
		callers  sync.WaitGroup
	)
	window := make(chan struct{}, sender.Describe().InFlightLimit)
	for i := range count {
		message := provider.Message{ID: strconv.Itoa(i), To: fmt.Sprintf("+86138001380%02d", i), Text: fmt.Sprint(i, strings.Repeat("雁", 150))}
		messages = append(messages, message.To[3:]+" "+message.Text)
		window <- struct{}{}
		callers.Go(func() {
			defer func() { <-window }()
			result := provider.Result{Outcome: provider.NotTaken}
			for tries := 0; result.Outcome == provider.NotTaken && tries < 600; tries++ {
				time.Sleep(time.Duration(min(tries, 1)) * 100 * time.Millisecond)
				result = providertest.Send(t, sender, message).Results[0]
			}
			assert.Equal(t, provider.Accepted, result.Outcome, result.Code)
		})
	}
	callers.Wait()
	eventually(t, func(t *assert.CollectT) { assert.ElementsMatch(t, messages, a.seen("message 10690001 ")) })
	require.Len(t, a.seen("part"), count*parts, "no part is taken twice, or without its message")
	require.NotEmpty(t, a.seen("throttled"))
}
