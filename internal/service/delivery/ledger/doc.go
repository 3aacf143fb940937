// Package ledger keeps one row for every message, and is the only code that changes a message's status. In the same
// transaction it updates everything that is derived from that status, so no crash can leave the two in disagreement.
//
// A caller opens a transaction with [Ledger.Write] or one of its variants, or hands an item to a [Group], and calls
// methods of the [Tx] and of its [Batch] values. Package dispatch decides what to send and when. This package calls no
// provider.
//
// # Terms
//
//   - A batch is a group of messages with one choice of channels and one tariff. It has a kind, such as a campaign's
//     launch or a day's single messages, and a source. policy/kinds.go gives each kind's lane and checks.
//   - A seq numbers a message within its batch. A campaign's seqs count from 1. Other seqs are time-ordered IDs.
//   - A notification is a message to staff or to a webhook. It is free, and no blacklist or cap applies to it.
//   - A part is one billed segment of an SMS.
//   - A shared channel belongs to the platform, and the merchant's wallet pays for it.
//   - An attempt begins each time a message is marked as sending. Its number tells a late answer from a current one.
//   - A receipt is a provider's report that a message was, or was not, delivered.
//   - A lookup asks a provider what became of an attempt.
//   - Evidence is a receipt, a lookup or a late answer which shows that a provider accepted some attempt.
//   - The totals count a batch's messages by hour, channel and status. Progress and statistics read the totals.
//   - The status index (the table spans) records which ranges of seqs hold each status, for the message log's filters.
//   - A cap slot is one entry in a number's history of marketing, which the frequency cap counts.
//
// # States
//
// [Batch.Transition] allows the transitions of [messaging.Status.CanTransitionTo]:
//
//	pending    → sending      it passed the checks, and a channel has room
//	pending    → suppressed   a check refused it, or no channel takes it
//	pending    → cancelled    its campaign was cancelled, its recipient was erased, or it was withdrawn
//	sending    → pending      the provider certainly did not take it, or it is a notification that goes again
//	sending    → failed       the provider refused it for good, or its retries are used up
//	sending    → unknown      the provider may have taken it
//	unknown    → pending      a lookup says that it never arrived, or a person resends it
//	unknown    → failed       a late refusal, or lookups keep saying that it never arrived
//	failed     → pending      a person resends it
//	suppressed → pending      a person resends it, which is allowed only if the frequency cap suppressed it
//	pending, sending, unknown → accepted, delivered, undelivered      on an answer, or on evidence from any attempt
//	accepted   → delivered, undelivered                               on a receipt
//
// Delivered, undelivered and cancelled are final. Two changes bypass the table: [Batch.MarkRestoredUnknown] makes
// pending messages unknown, and [Batch.ChargeUnknown] changes only the reason of an unknown message.
//
// # Guarantees
//
//   - One commit holds a status change and its effects on the totals, the status index, the wallet with its entries
//     and statement, the daily quota, the cap slot, the webhook events and the batch's report to its campaign.
//   - Cost follows from status. It is reserved while a message is pending, sending or unknown. It is charged once the
//     message is accepted, delivered or unknown for 72 hours. In every other state it is released or refunded.
//     The exception is an unknown message that a person resends, whose first copy stays charged.
//   - A status is updated only if the row still has the state and the attempt number that the caller saw. Otherwise
//     the whole transaction fails with [db.ErrStale].
//   - An SMS that may have been taken becomes pending again only if a lookup denies it or a person resends it.
//
// # Locks
//
// A transaction first locks the account row of each merchant that it writes for. That lock guards the merchant's
// batches, messages, wallet, quota, cap slots and blacklist. The platform's account, whose ID is 0, guards changes to
// the shared channels. Accounts are locked from the highest ID down, so no two writers wait for each other's accounts.
// On MySQL the work is run again after a deadlock, so it must be safe to repeat. It must call no other server.
//
// On each node a merchant's transactions wait in one queue, and hold no connection meanwhile (writers.go). On MySQL
// different merchants commit side by side, and SQLite has a single writer. Codes and opt-outs go ahead of other work
// that has waited for less than half a second. Long work, such as an erasure, goes in pages of a transaction each.
//
// A lock is held for few round trips. [Steps.Reads] are sent together with the locks, and all writes together with
// the commit.
//
// # Grouped commits
//
// Single messages, receipts and replies are items of a [Group]. All items of one kind that wait when the first has its
// turn are one transaction, and each caller is answered after its commit. A caller that hangs up cancels nothing. An
// item that is refused changes nothing. If the transaction fails, each half is tried again, so a bad item fails alone.
// A commit whose outcome is unknown is never tried again.
//
// # Buffered writes
//
// The methods of [Batch] that take no context only buffer their changes. [Batch.Flush] queues the buffer's statements,
// and updates together all the messages that make the same transition. A message may make only one transition between
// two flushes. [Batch.Messages] and [Batch.Candidates] flush before they read, and a caller that queries package store
// after a change must flush first. The totals, the status index, the billing entries and the batch's row are written
// once, just before the commit.
//
// # Failures
//
// Package dispatch describes the failures of a call: crashes, time-outs and lost nodes. These are the others.
//
//   - A crash or an error before the commit undoes the whole transaction, and no caller of its group has had an answer.
//   - A crash between a group's commit and its answers makes the callers repeat themselves. A receipt or a reply then
//     changes nothing, and a single message with an idempotency key gets the message that was stored.
//   - A crash just after the commit loses only the wake-up signals, which polling replaces, and the OnOutcome metrics.
//     Reports and events are rows of that commit, and are delivered after the restart.
//   - A receipt that comes before the answer to its call is evidence, and moves the message straight to delivered or
//     undelivered. The answer then changes no state. If the receipt names the message only by a provider's ID that is
//     not stored yet, package callback keeps the receipt and matches it later.
//   - A repeated or contradicting receipt changes no state, since the first one decides. An opt-out in it still counts.
//   - A late receipt is applied to an accepted or unknown message, and to a pending one that was attempted before,
//     which then is not sent again. For a failed, suppressed or cancelled message it is [Unmatched].
//   - A receipt whose code can also refuse a whole call may be about another number in that call. It is held or
//     dropped unless the call is known not to have been refused: see [Batch.ApplyReceipt].
//   - A provider's opt-out code that appears implausibly often is distrusted for that batch and channel, and
//     [Ledger.RevertOptOuts] removes the blacklist entries that rest on that code alone.
//   - A crash during a resend or a discard of a whole batch repeats nothing. The cursor is committed with each page.
//   - After a restore from a backup, any unfinished message may have been sent since. All of them become unknown and
//     get no lookup, and package batch holds all sending until the operator releases it.
package ledger
