package provider

import "context"

// Puller is a Receiver that fetches receipts and replies, for an installation that the provider cannot reach. It holds
// no connection, and sends whether or not Run is running. Several nodes may run it at once.
type Puller interface {
	Receiver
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

// Source is a queue of receipts or replies at the provider. An item that one channel pulls is lost to all others.
type Source struct {
	Topic Topic
	// Name is the same for all channels that would pull from it, under any key and through any host.
	Name string
	// Field is the key of the configuration that turns it on.
	Field string
	// DeletesOnRead is set if the provider deletes an item as it returns it.
	DeletesOnRead bool
}

// PullResult is the result of one pull.
type PullResult struct {
	Inbound
	// Items counts all the items, and Unreadable those that could not be parsed.
	Items, Unreadable int
	// Full is set if more is likely to be waiting.
	Full bool
	// Code says why the pull failed, if it did. Uncertain is set if the provider may have handed out items all the
	// same.
	Code      string
	Uncertain bool
	// Delete, if set, deletes the items at the provider. It returns the code of a failure, or "".
	Delete func(ctx context.Context) string
}

// ReplyFinder can fetch again the replies that a source with DeletesOnRead has handed out.
type ReplyFinder interface {
	// FindReplies fetches all that the provider still has from a number in E.164. It waits to stay within the
	// provider's rate limit.
	FindReplies(ctx context.Context, number string) PullResult
}
