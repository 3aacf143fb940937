package main

import (
	"errors"
	"fmt"
	"time"
)

const (
	dueJobs      = 1000
	jobsOfEach   = 100
	jobsLeadTime = 20 * time.Second
)

// measureJobs has ten merchants' recurring campaigns come due in the same millisecond. Each firing really copies and
// launches its draft, so the launches of the first compete with the starts of the last.
func (b *bench) measureJobs() error {
	var (
		merchants []*server
		drafts    []any
	)
	for range dueJobs / jobsOfEach {
		merchant, err := b.server.withNewMerchant()
		if err != nil {
			return err
		}
		draft, err := merchant.smallDraft()
		if err != nil {
			return err
		}
		merchants, drafts = append(merchants, merchant), append(drafts, draft)
	}
	due := time.Now().Add(jobsLeadTime).Truncate(time.Second)
	for i := range dueJobs {
		if _, err := merchants[i%len(merchants)].call("POST", "/jobs", object{
			"kind": "campaign.repeat", "name": "bench", "argument": object{"campaign_id": drafts[i%len(merchants)]}, "timing": object{"at": due},
		}); err != nil {
			return err
		}
	}
	time.Sleep(time.Until(due) + 3*time.Second) // Asking sooner would slow what is measured.
	var longest time.Duration
	for _, merchant := range merchants {
		last, err := merchant.lastStart()
		if err != nil {
			return err
		}
		longest = max(longest, last.Sub(due))
	}
	fmt.Printf("%-28s %11d ms\n", fmt.Sprintf("last start of %d due jobs", dueJobs), longest.Milliseconds())
	return nil
}

// smallDraft makes a campaign to one customer through the sandbox.
func (s *server) smallDraft() (id any, err error) {
	var setup steps
	create := func(path string, body object) any { return setup.call(s, "POST", path, body)["id"] }
	create("/customers", object{"phone": "19900000001"})
	create("/channels", object{"name": "sandbox", "kind": "sandbox"})
	id = create("/campaigns", object{
		"name":        "bench",
		"template_id": create("/templates", object{"name": "bench", "kind": "notice", "signature": "鸿雁", "body": "生日快乐"}),
		"segment_ids": []any{create("/segments", object{"name": "all", "rule": "true"})},
	})
	return id, setup.err
}

// lastStart waits until all of a merchant's jobs have succeeded.
func (s *server) lastStart() (last time.Time, err error) {
	for range 120 {
		listed, err := s.call("GET", "/jobs?kind=campaign.repeat&limit=1000", nil)
		if err != nil {
			return last, err
		}
		succeeded := 0
		for _, item := range listed["items"].([]any) {
			run, _ := item.(object)["last_run"].(object)
			if run["error"] != nil {
				return last, fmt.Errorf("a job failed: %v", run["error"])
			}
			if started, err := time.Parse(time.RFC3339, fmt.Sprint(run["started_at"])); err == nil && run["state"] == "succeeded" {
				if succeeded++; started.After(last) {
					last = started
				}
			}
		}
		if succeeded == jobsOfEach {
			return last, nil
		}
		time.Sleep(time.Second)
	}
	return last, errors.New("the jobs have not all run after two minutes")
}
