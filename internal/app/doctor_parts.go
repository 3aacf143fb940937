package app

import (
	"context"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos"
	"github.com/hongyan-sms/hongyan/internal/infra/otlp"
	"github.com/hongyan-sms/hongyan/internal/infra/rabbit"
	"github.com/hongyan-sms/hongyan/internal/infra/redis"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/infra/s3"
)

// checkParts connects to each networked back end that the configuration names.
func (d Doctor) checkParts(ctx context.Context) {
	c, quiet := d.Config, slog.New(slog.DiscardHandler)
	if c.Nacos != "" { // It takes the registry's place.
		c.Registry = ""
	}
	for _, each := range []struct {
		flag, url, advice string
		open              func(context.Context) (part, error)
	}{
		{
			"redis", c.Redis, "Check that Redis runs and takes writes, and the URL's address and password.",
			func(ctx context.Context) (part, error) { return redis.Open(ctx, c.Redis, quiet) },
		},
		{
			"amqp", c.AMQP, "Check that RabbitMQ runs, and the URL's address, user, password and virtual host.",
			func(context.Context) (part, error) { return rabbit.Open(c.AMQP, nil, quiet) },
		},
		{
			"search", c.Search, "Check that OpenSearch or Elasticsearch runs, and the URL's address, user and password.",
			func(context.Context) (part, error) { return logindex.Open(c.Search, quiet) },
		},
		{
			"s3", c.S3, "Check the URL's address, key, secret, bucket and region. A node that starts makes a missing bucket.",
			func(context.Context) (part, error) { return s3.Connect(c.S3) },
		},
		{
			"nacos", c.Nacos, "Check that Nacos runs, and the URL's address, user and password.",
			func(context.Context) (part, error) { return nacos.Open(c.Nacos, time.Now) },
		},
		{
			"registry", c.Registry, adviceOnMySQL,
			func(context.Context) (part, error) { return registryPlace{URL: c.Registry}, nil },
		},
	} {
		if each.url == "" {
			continue
		}
		if err := ping(ctx, each.open); err != nil {
			d.fail(each.flag, err.Error(), each.advice)
		} else {
			d.pass(each.flag, "it answers")
		}
	}
}

// checkTraces only warns of a collector that fails, since no message depends on it.
func (d Doctor) checkTraces(ctx context.Context) {
	exporter, flaws := otlp.Open(ctx, d.Config.OTLP, nil, slog.New(slog.DiscardHandler))
	if exporter != nil {
		defer exporter.Stop()
		ctx, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()
		if flaws = append(flaws, exporter.Try(ctx)...); len(flaws) == 0 {
			d.pass(otlpFlag, "it takes traces")
		}
	}
	d.reportFlaws(otlpFlag, flaws)
}

func ping(ctx context.Context, open func(context.Context) (part, error)) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	opened, err := open(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	return opened.Ping(ctx)
}

// registryPlace may be empty, since the first node makes its table.
type registryPlace db.Source

func (r registryPlace) Ping(ctx context.Context) error {
	_, err := db.Place{Source: db.Source(r), Schema: registry.Schema}.Installed(ctx)
	return err
}

func (registryPlace) Close() error { return nil }
