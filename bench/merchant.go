package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"time"
)

// The window and the cap are on, so that their checks are paid for, and never stop a message.
var checksOn = object{"send_window": object{"start": "00:00", "end": "24:00"}, "marketing_caps": []object{{"count": 100, "hours": 24}}}

func (s *server) command(args ...string) ([]byte, error) {
	command := exec.Command(s.binary, append(args, "--data", s.data)...) //nolint:gosec // It is the binary to measure.
	command.Env = append(os.Environ(), s.variables...)
	output, err := command.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("%s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
	}
	return output, err
}

// raiseLimits lets a set-up make more requests in a minute than flow control allows. They are still counted.
func (s *server) raiseLimits() error {
	for _, limit := range []string{"key_requests", "merchant_requests", "address_requests", "audience_queries", "new_campaigns"} {
		if _, err := s.command("settings", "set", "normal."+limit+"_per_minute", "10000000"); err != nil {
			return err
		}
	}
	time.Sleep(time.Second) // A change is in force within a second.
	return nil
}

// through returns the same merchant, as it calls another node.
func (s server) through(node *server) *server {
	s.url = node.url
	return &s
}

// withNewMerchant returns the same server, as another merchant calls it.
func (s server) withNewMerchant() (*server, error) {
	made, err := s.command("merchant", "add", "--name", "bench")
	if err != nil {
		return nil, err
	}
	var merchant struct {
		ID  string `json:"id"`
		Key string `json:"api_key"`
	}
	err = json.Unmarshal(made, &merchant)
	s.merchant, s.credentials = merchant.ID, http.Header{"Authorization": {"Bearer " + merchant.Key}}
	return &s, err
}

// asAdministrator returns the same server, as a new administrator's browser calls it.
func (s server) asAdministrator() (*server, error) {
	link, err := s.command("user", "invite", "--admin")
	if err != nil {
		return nil, err
	}
	_, secret, _ := strings.Cut(strings.TrimSpace(string(link)), "#")
	jar, _ := cookiejar.New(nil) // It never fails.
	s.client, s.credentials = &http.Client{Jar: jar}, http.Header{}
	session, err := s.call("POST", "/links/redeem", object{"secret": secret, "username": "bench", "name": "bench", "password": rand.Text()})
	s.credentials.Set("X-CSRF-Token", fmt.Sprint(session["csrf_token"]))
	return &s, err
}

// launch returns the path of the campaign.
func (s *server) launch(draft object) (string, error) {
	campaign, err := s.call("POST", "/campaigns", draft)
	if err != nil {
		return "", err
	}
	path := fmt.Sprint("/campaigns/", campaign["id"])
	_, err = s.call("POST", path+"/launch", nil)
	return path, err
}

// inStates returns how many of a campaign's messages are in some states.
func inStates(campaign object, states ...string) (sum int) {
	for _, state := range states {
		count, _ := campaign["counts"].(object)[state].(float64)
		sum += int(count)
	}
	return sum
}

func itemsOf(list object) []any {
	items, _ := list["items"].([]any)
	return items
}

func hasEnded(campaign object) bool { return campaign["ended_at"] != nil }

// follow returns a campaign once it has come so far.
func (s *server) follow(path string, reached func(object) bool) (object, error) {
	for moved, counts := time.Now(), ""; ; time.Sleep(50 * time.Millisecond) {
		campaign, err := s.call("GET", path, nil)
		if err != nil || reached(campaign) {
			return campaign, err
		}
		if now := fmt.Sprint(campaign["counts"]); now != counts {
			moved, counts = time.Now(), now
		} else if time.Since(moved) > longestStall {
			return nil, fmt.Errorf("the campaign has stalled: %v", campaign)
		}
	}
}
