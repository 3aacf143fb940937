package receivable

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// namedEncoding is the last encoding that a merchant named in an import, before merchants had a file encoding. Only a
// migration writes one, so the merchant is a plain number.
type namedEncoding struct {
	Merchant int64  `json:"merchant"`
	Encoding string `json:"encoding"`
}

const encodingNamed = outbox.Topic[namedEncoding]("encoding.named")

// ShareEncodings registers adopt to receive each namedEncoding from the outbox. Call it before Run.
func (s *Service) ShareEncodings(adopt func(context.Context, ident.Merchant, string) error) {
	encodingNamed.Handle(s.Chasing.Outbox(), func(ctx context.Context, named namedEncoding) error {
		return adopt(ctx, ident.Merchant(named.Merchant), named.Encoding)
	})
}
