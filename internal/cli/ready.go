package cli

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
)

const readyTimeout = 3 * time.Second

// readyCommand serves as the health check of a container image, which has no curl.
func readyCommand() *cobra.Command {
	return withConfig(&cobra.Command{Use: "ready", Short: "Exit with 0 if the server at --listen is ready", Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, config app.Config) error {
			host, port, err := net.SplitHostPort(config.Listen)
			if err != nil {
				return err
			}
			if host == "" || net.ParseIP(host).IsUnspecified() {
				host = "127.0.0.1"
			}
			request, err := http.NewRequestWithContext(cmd.Context(), http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
			if err != nil {
				return err
			}
			direct := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: readyTimeout} // It uses no proxy.
			response, err := direct.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s answers %s", request.URL, response.Status)
			}
			return nil
		})
}
