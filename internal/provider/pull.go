package provider

import "context"

// Puller is a Link that fetches its news, for a platform that its provider cannot reach. It holds no connection, and
// sends whether it runs or not. Several nodes may run it at once.
type Puller interface {
	Link
	Sources() []Source
	// TryPulls pulls once from each source, and returns the first that fails with its code.
	TryPulls(ctx context.Context, inbox Inbox) (failed Source, code string)
}

// Topic is what a source holds.
type Topic string

// The topics.
const (
	Receipts Topic = "receipts"
	Replies  Topic = "replies"
)

// Source is a place at the provider where news waits. What one channel pulls from it, no other gets.
type Source struct {
	Topic Topic
	// Name is the same for all channels that would pull from it, under any key and through any host.
	Name string
	// Field is the key of the configuration that turns it on.
	Field string
	// Once is set if the provider forgets an item as it hands it out.
	Once bool
}

// Haul is what one pull brought.
type Haul struct {
	Inbound
	// Items counts all that came, and Unreadable those that made no sense.
	Items, Unreadable int
	// Full is set if more is likely to be waiting.
	Full bool
	// Code says why the pull failed, if it did. InDoubt is set if the provider may have handed items out all the same.
	Code    string
	InDoubt bool
	// Delete, if there is one, has the provider forget the items. It returns the code of a failure.
	Delete func(ctx context.Context) string
}

// ReplyFinder can ask again for the replies that a source has handed out Once.
type ReplyFinder interface {
	// FindReplies fetches all that the provider still has from a number in E.164. It waits to keep the provider's pace.
	FindReplies(ctx context.Context, number string) Haul
}
