package session

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

func TestPartsLeaveRoomForTheGatewaysSignature(t *testing.T) {
	for letter, signature := range map[string]string{"好": "【鸿雁商城】", "a": "[Shop] "} {
		mainland := letter == "好"
		alone, joined := 160, 153
		if mainland {
			alone, joined = 70, 67
		}
		for _, at := range []string{atFront, atEnd} {
			for length := 1; length < 3*joined; length++ {
				body := strings.Repeat(letter, length)
				_, parts := Config{Signature: signature, SignatureAt: at}.Split(signature+body, mainland)
				require.Equal(t, body, strings.Join(parts, ""))
				require.Len(t, parts, sms.Parts(signature+body, mainland), "as many as are billed")
				require.NotContains(t, parts, "")
				room, signed := joined, 0
				if len(parts) == 1 {
					room = alone
				}
				if at == atEnd {
					signed = len(parts) - 1
				}
				require.LessOrEqual(t, sms.Length(parts[signed]+signature, mainland), room)
			}
		}
	}
}
