package chase

import "github.com/hongyan-sms/hongyan/internal/infra/outbox"

// Outbox returns the outbox of the whole receivable service. Run delivers its events.
func (s *Service) Outbox() *outbox.Outbox { return s.outbox }
