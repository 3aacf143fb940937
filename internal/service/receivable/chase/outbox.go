package chase

import "github.com/hongyan-sms/hongyan/internal/infra/outbox"

// Outbox is that of the whole receivable service, which Run delivers.
func (s *Service) Outbox() *outbox.Outbox { return s.outbox }
