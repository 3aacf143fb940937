// Package servertest gives tests the real Redis, RabbitMQ, OpenSearch, MinIO and MySQL: the shared ones that
// `make test-cluster` starts, or one of a test's own, which it can kill. Nothing is skipped for a missing server.
package servertest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Kind is a server's name in scripts/server.
type Kind string

// The kinds.
const (
	MySQL      Kind = "mysql"
	Redis      Kind = "redis"
	RabbitMQ   Kind = "rabbitmq"
	OpenSearch Kind = "opensearch"
	MinIO      Kind = "minio"
)

var variables = map[Kind]string{Redis: "HONGYAN_TEST_REDIS", RabbitMQ: "HONGYAN_TEST_AMQP", OpenSearch: "HONGYAN_TEST_SEARCH", MinIO: "HONGYAN_TEST_S3"}

// Offered returns a shared server's URL with a prefix that no other test has, or "" if none runs.
func Offered(kind Kind) string {
	if url := os.Getenv(variables[kind]); url != "" {
		return url + "?prefix=test-" + ident.New().String()
	}
	return ""
}

// Shared is Offered for a test that needs the server.
func Shared(t testing.TB, kind Kind) string {
	url := Offered(kind)
	require.NotEmpty(t, url, "%s is not set; run `make test-cluster`", variables[kind])
	return url
}
