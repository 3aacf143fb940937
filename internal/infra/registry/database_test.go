package registry_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/infra/registry/registrytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestInDatabase(t *testing.T) {
	registrytest.Run(t, func(t *testing.T) registrytest.BackEnd {
		database := dbtest.Open(t, registry.Schema)
		return registrytest.BackEnd{
			Connect: func() registry.Registry { return registry.InDatabase(database) },
			Pass: func(span time.Duration) {
				_, err := database.Exec(t.Context(), "UPDATE registry_nodes SET beat_at = beat_at - ?", span.Milliseconds())
				require.NoError(t, err)
			},
		}
	})
}
