package cli

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/client"
)

// leftovers says what tidy removes.
type leftovers int

const (
	audienceOnly leftovers = iota
	everything
)

// Taking a tag from millions of customers is slow, but a server that hangs must not keep the command for ever.
const tidyTimeout = 5 * time.Minute

// tidy removes what was made only for this order, also after Ctrl-C. The tag must go because a customer has room for
// only so many.
func (s *sending) tidy(ctx context.Context, what leftovers) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	remove := func(kind, id string) {
		if id == "" {
			return
		}
		if err := s.api.Do(ctx, "DELETE /"+kind+"s/"+id, nil); err != nil {
			s.out.say("The %s %s could not be removed: %s", kind, id, err)
		}
	}
	if what == everything {
		remove("campaign", s.campaign)
		remove("template", s.template)
	}
	remove("segment", s.segment)
	if s.tag == "" {
		return
	}
	tags, err := client.All[client.Tag](ctx, s.api, "/tags")
	if err != nil {
		s.out.say("The tag %s could not be removed: %s", s.tag, err)
	}
	for _, tag := range tags {
		if tag.Name == s.tag {
			remove("tag", tag.ID)
		}
	}
}
