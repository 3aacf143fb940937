package twilio

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAPrivateCallbackURLIsLeftOutAndARefusedOneIsOfferedAgain(t *testing.T) {
	now := time.Now()
	for _, private := range []string{"", "http://localhost:8686/c", "http://192.168.1.9/c"} {
		require.Empty(t, newStatusCallbacks(private).urlFor("m", now), private)
	}
	public := newStatusCallbacks("https://h.example/c")
	public.recordRefusal(now)
	require.Empty(t, public.urlFor("m", now.Add(59*time.Minute)))
	require.Equal(t, "https://h.example/c?id=m#rc=3&rp=all", public.urlFor("m", now.Add(time.Hour)))
}
