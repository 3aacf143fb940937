package app

import (
	"context"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos"
	"github.com/hongyan-sms/hongyan/internal/infra/otlp"
	"github.com/hongyan-sms/hongyan/internal/infra/rabbit"
	"github.com/hongyan-sms/hongyan/internal/infra/redis"
	"github.com/hongyan-sms/hongyan/internal/infra/s3"
)

// checkParts connects to each networked back end that the configuration names.
func (d Doctor) checkParts(ctx context.Context) {
	c, quiet := d.Config, slog.New(slog.DiscardHandler)
	for _, each := range []struct {
		flag, url, advice string
		open              func(context.Context) (Backend, error)
	}{
		{
			"redis", c.Redis, "Check that Redis runs and takes writes, and the URL's address and password.",
			func(ctx context.Context) (Backend, error) { return redis.Open(ctx, c.Redis, quiet) },
		},
		{
			"amqp", c.AMQP, "Check that RabbitMQ runs, and the URL's address, user, password and virtual host.",
			func(context.Context) (Backend, error) { return rabbit.Open(c.AMQP, nil, quiet) },
		},
		{
			"search", c.Search, "Check that OpenSearch or Elasticsearch runs, and the URL's address, user and password.",
			func(context.Context) (Backend, error) { return logindex.Open(c.Search, quiet) },
		},
		{
			"s3", c.S3, "Check the URL's address, key, secret, bucket and region. A node that starts makes a missing bucket.",
			func(context.Context) (Backend, error) { return s3.Connect(c.S3) },
		},
		{
			"nacos", c.Nacos, "Check that Nacos runs, and the URL's address, user and password.",
			func(context.Context) (Backend, error) { return nacos.Open(c.Nacos, time.Now) },
		},
	} {
		if each.url != "" {
			d.checkServer(ctx, each.flag, each.advice, each.open)
		}
	}
}

// checkMySQL returns the URLs of the servers that would stop a start. Their databases are not looked into.
func (d Doctor) checkMySQL(ctx context.Context) (unfit map[string]bool) {
	unfit = map[string]bool{}
	for _, server := range d.Config.MySQLServers() {
		unfit[server.URL] = !d.checkServer(ctx, server.Flag, adviceOnMySQL, server.Open)
	}
	return unfit
}

// checkServer gives the advice for a failure whose own cure is not known.
func (d Doctor) checkServer(ctx context.Context, flag, advice string, open func(context.Context) (Backend, error)) (fit bool) {
	issues, err := Probe(ctx, open)
	if err != nil {
		issues = append(issues, diagnostic.Issue{Cause: err.Error(), Remedy: advice})
	}
	return d.judge(flag, "it answers", issues)
}

func (d Doctor) judge(check, sound string, issues []diagnostic.Issue) (fit bool) {
	if fit = true; len(issues) == 0 {
		d.pass(check, sound)
	}
	for _, found := range issues {
		if fit = fit && found.Warning; found.Warning {
			d.warn(check, found.Cause, found.Remedy)
		} else {
			d.fail(check, found.Cause, found.Remedy)
		}
	}
	return fit
}

// checkTraces only warns of a collector that fails, since no message depends on it.
func (d Doctor) checkTraces(ctx context.Context) {
	exporter, issues := otlp.Open(ctx, d.Config.OTLP, nil, slog.New(slog.DiscardHandler))
	if exporter != nil {
		defer exporter.Stop()
		ctx, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()
		issues = append(issues, exporter.Try(ctx)...)
	}
	if exporter != nil || issues != nil {
		d.judge(otlpFlag, "it takes traces", issues)
	}
}
