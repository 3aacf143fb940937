// Package dispatch sends the ledger's pending messages, records the providers' answers, and resolves the calls that
// got none. Package ledger defines batches, attempts, receipts, lookups and notifications, and lists every transition.
//
// Each node runs one [Dispatcher], and any number of them may share a database. There is no leader.
//
// # Terms
//
//   - A call is one request to a provider, with one or more messages of one batch.
//   - A claim is the row that records the calls which one round marked for one batch on one channel. Its deadline is
//     the time of the round plus the channel's time-out. The row is deleted once all its calls are recorded.
//   - A round is one transaction. It records the calls that have ended, and then marks new messages as sending.
//   - A shard is the merchants that share their rounds: each merchant alone on MySQL, and all of them on SQLite.
//   - A lane is a batch's priority: codes go first, then notices and most events, then campaigns and other bulk.
//   - A route is a channel as one batch may use it (package route). A tier is the routes of one priority.
//   - A ticket is a queue message that lets one node claim from a campaign (package ticket). It exists only with a broker.
//   - A breaker is one node's circuit breaker for one channel. A probe is the one message that an open breaker allows.
//
// # A round
//
//  1. The scheduler hears of due batches from this node's commits, and from a poll (poll.go). It picks some that are
//     awake, by lane, with merchants taking turns (scheduler.go, assign.go).
//  2. The round locks their merchants and reads what it needs (round_reads.go). It records the answers to the calls
//     that have ended (results.go).
//  3. For each batch it runs the batch's policy checks (round.go). It then reads the due retries and the unclaimed
//     messages, and runs each recipient's checks (queue.go).
//  4. The router picks a channel for each message that passes (router.go), within the channel's limits (capacity.go).
//     The message is marked as sending and packed into a call of a claim (claim.go).
//  5. The round commits (save_channels.go). Only then does the pool make the calls (pool.go), whose answers a later
//     round records (collect.go).
//
// On MySQL that is usually three round trips: for the locks, for the messages, and for the commit.
//
// # Waiting
//
// A batch that cannot go on sleeps in the scheduler's memory, until a time or a change. The time is that of its window,
// quota, probe or expiry, and at most five minutes away. A transaction that changes settings, holds, channels or approvals
// calls [store.Wake], which every node's poll sees. A batch that waits for a channel's room is woken when it is next
// in line for it (assign.go).
//
// # States
//
// A pending message becomes sending in step 4, or suppressed or cancelled if a check or the routing refuses it. The
// provider's answer then decides:
//
//	Accepted     → accepted
//	Rejected     → failed
//	Retry        → pending after the channel's next retry delay, or failed once the delays are used up
//	NotTaken     → pending, with no retry used
//	Unapproved   → pending, until another channel takes it or the template is approved again
//	Refused      → pending for a call of half the size, or failed if it was alone in the call
//	Unknown      → unknown, with a lookup if the provider has one
//
// A notification is better sent twice than lost, so it follows other rules: see recordNotificationResult.
//
// # Guarantees
//
//   - A call is made only after the commit that marks its messages as sending is on disk, and only once.
//   - The checks read the database in the transaction that marks the message, and never a cache. A pause, an opt-out
//     or an erasure that has committed applies to every message that is marked after it.
//   - An SMS whose call may have arrived becomes unknown, and is sent again only if a lookup says that it is absent.
//   - A channel's limits on calls in flight and on rate are kept in the database, and hold across all nodes. So a
//     crash leaves at most max_in_flight calls of each channel unanswered.
//   - A node has at most 1,280 calls in flight on one merchant's own channels, and 1,024 of the bulk lane.
//   - A call's context ends at its claim's deadline. This relies on the nodes' clocks agreeing well within the time-out.
//
// # Locks
//
// A round holds the ledger's lock on every merchant that it serves or has ended calls for. That also guards the room
// of their own channels. A shared channel's room is read with no lock, and checked again by the statements that
// commit the round, so merchants on one channel wait for each other only during a commit. No provider is called while
// a lock is held. A lookup or a receipt poll is leased to one node by moving its due time into the future.
//
// In memory, one mutex guards the scheduler, the shards and the breakers. A round works on a copy of a breaker. The
// set of open claims, which recovery reads, is a sync.Map. A restart may forget all of this state.
//
// # Failures
//
//   - A crash before a round's commit undoes its marks, and no call was made for them. Those messages are still
//     pending. The answers that the round was recording are lost, and their claims are recovered as follows.
//   - A crash after the commit leaves messages sending, and nobody can tell whether their calls were made. One second
//     after the claim's deadline, [Dispatcher.RecoverClaims] on any node makes them unknown. It requeues notifications.
//   - A lost node is the same case. Its pending messages need no recovery, since no node owns them.
//   - A node that freezes and wakes finds its messages recovered. Its late answers count as evidence, and a late
//     rejection fails a message that is still unknown, but they never requeue one.
//   - A time-out after the request may have been written, an unreadable answer, or a panic in the adapter makes the
//     call's messages unknown.
//   - An unknown message is looked up from one time-out after its deadline, for up to 24 hours. If it is found, it is
//     accepted or gets its receipt. If it is absent, it is requeued, and fails the eighth time. Otherwise it stays
//     unknown.
//   - A round that fails is rolled back, and starts no call. Its ended calls stay in memory for the next round.
//   - A receipt or another node may change a message while its call is in flight. The round then fails with
//     [db.ErrStale], and is run again at once, reading those messages first.
//   - Two rounds may choose messages for the same room of a shared channel. The later commit fails in the same way.
//   - A channel that takes nothing, or keeps losing calls, opens its breaker. Its messages use the next tier or wait.
//   - A receipt that has not come after 30 minutes is asked for, for up to 72 hours, if the provider allows that.
//     Package ledger describes early, late and repeated receipts.
//   - On a shutdown, [Dispatcher.Run] marks nothing more, waits for the calls in flight and records them. Only if the
//     database keeps failing does it leave them to recovery.
//   - After a restore from a backup, every unfinished message is unknown and has no claim, retry or lookup, and a hold
//     stops all sending until the operator releases it (package batch).
package dispatch
