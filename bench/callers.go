package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// So many of a provider's or a shop's requests are under way at once.
	callers      = 64
	setupCallers = 8
	pollInterval = 50 * time.Millisecond
)

// inParallel does count things, so many at once, and stops at the first error.
func inParallel(workers, count int, do func(n int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(context.Background())
	for range workers {
		group.Go(func() error {
			for n := int(next.Add(1)) - 1; n < count && ctx.Err() == nil; n = int(next.Add(1)) - 1 {
				if err := do(n); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func post(client *http.Client, url string, content any) error {
	body, err := json.Marshal(content)
	if err != nil {
		return err
	}
	response, err := client.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("a post was answered with %d", response.StatusCode)
}

// until asks often, since the moment at which something happens is a figure.
func until(what string, happened func() (bool, error)) error {
	for deadline := time.Now().Add(longestStall); time.Now().Before(deadline); time.Sleep(pollInterval / 5) {
		if yes, err := happened(); yes || err != nil {
			return err
		}
	}
	return fmt.Errorf("waited in vain until %s", what)
}
