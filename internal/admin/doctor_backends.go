package admin

import (
	"context"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos"
	"github.com/hongyan-sms/hongyan/internal/infra/otlp"
	"github.com/hongyan-sms/hongyan/internal/infra/rabbit"
	"github.com/hongyan-sms/hongyan/internal/infra/redis"
	"github.com/hongyan-sms/hongyan/internal/infra/s3"
)

// checkBackends connects to each networked back end that the configuration names.
func (d Doctor) checkBackends(ctx context.Context) {
	c, quiet := d.Config, slog.New(slog.DiscardHandler)
	for _, backend := range []struct {
		flag, url, advice string
		open              func(context.Context) (app.Backend, error)
	}{
		{
			"redis", c.Redis, "Check that Redis runs and takes writes, and the URL's address and password.",
			func(ctx context.Context) (app.Backend, error) { return redis.Open(ctx, c.Redis, quiet) },
		},
		{
			"amqp", c.AMQP, "Check that RabbitMQ runs, and the URL's address, user, password and virtual host.",
			func(context.Context) (app.Backend, error) { return rabbit.Open(c.AMQP, nil, quiet) },
		},
		{
			"search", c.Search, "Check that OpenSearch or Elasticsearch runs, and the URL's address, user and password.",
			func(context.Context) (app.Backend, error) { return logindex.Open(c.Search, quiet) },
		},
		{
			"s3", c.S3, "Check the URL's address, key, secret, bucket and region. A node that starts makes a missing bucket.",
			func(context.Context) (app.Backend, error) { return s3.Connect(c.S3) },
		},
		{
			"nacos", c.Nacos, "Check that Nacos runs, and the URL's address, user and password.",
			func(context.Context) (app.Backend, error) { return nacos.Open(c.Nacos, time.Now) },
		},
	} {
		if backend.url != "" {
			d.checkServer(ctx, backend.flag, backend.advice, backend.open)
		}
	}
}

// checkMySQL returns the URLs of the servers that would stop a start. Their databases are not looked into.
func (d Doctor) checkMySQL(ctx context.Context) (unfit map[string]bool) {
	unfit = map[string]bool{}
	for _, server := range d.Config.MySQLServers() {
		unfit[server.URL] = !d.checkServer(ctx, server.Flag, adviceOnMySQL, server.Open)
		if !unfit[server.URL] {
			d.checkConnections(ctx, server)
		}
	}
	return unfit
}

// checkServer reports whether a node could start with the server. The advice is for a failure with no known remedy.
func (d Doctor) checkServer(ctx context.Context, flag, advice string, open func(context.Context) (app.Backend, error)) (fit bool) {
	issues, err := app.Probe(ctx, open)
	if err != nil {
		issues = append(issues, diagnostic.Issue{Cause: err.Error(), Remedy: advice})
	}
	return d.reportIssues(flag, "it answers", issues)
}

// reportIssues reports each issue, or okText if there is none. It returns false if any issue would stop a start.
func (d Doctor) reportIssues(check, okText string, issues []diagnostic.Issue) (fit bool) {
	if len(issues) == 0 {
		d.pass(check, okText)
	}
	fit = true
	for _, issue := range issues {
		if issue.Warning {
			d.warn(check, issue.Cause, issue.Remedy)
		} else {
			d.fail(check, issue.Cause, issue.Remedy)
			fit = false
		}
	}
	return fit
}

// checkTraces only warns of a collector that fails, since no message depends on it.
func (d Doctor) checkTraces(ctx context.Context) {
	exporter, issues := otlp.Open(ctx, d.Config.OTLP, nil, slog.New(slog.DiscardHandler))
	if exporter != nil {
		defer exporter.Stop()
		ctx, cancel := context.WithTimeout(ctx, app.PingTimeout)
		defer cancel()
		issues = append(issues, exporter.Check(ctx)...)
	}
	if exporter != nil || issues != nil {
		d.reportIssues("otlp", "it takes traces", issues)
	}
}
