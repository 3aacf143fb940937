package main

import (
	"encoding/json"
	"fmt"
	"net/http"
)

type message struct {
	ID        string `json:"id"`
	To        string `json:"to"`
	Text      string `json:"text"`
	ExpiresAt string `json:"expires_at"`
}

type call struct {
	Messages []message `json:"messages"`
}

type result struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

type answer struct {
	Results []result `json:"results"`
}

// gateway is this program, run again as a gatewayServer.
type gateway struct{ *helper }

func startGateway() (*gateway, error) {
	process, err := startSelf("-gateway")
	return &gateway{process}, err
}

// awaitTaken waits until the gateway has taken so many messages in all, and no more.
func (g *gateway) awaitTaken(want int) error {
	return until(fmt.Sprint("the gateway has ", want, " messages"), func() (bool, error) {
		taken, err := g.taken()
		if taken > want {
			return false, fmt.Errorf("the gateway took %d messages too many", taken-want)
		}
		return taken == want, err
	})
}

func (g *gateway) taken() (count int, err error) {
	err = g.get("/taken", &count)
	return count, err
}

func (g *gateway) get(path string, into any) error {
	response, err := http.Get(g.url + path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(into)
}
