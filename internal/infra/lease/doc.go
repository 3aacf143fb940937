// Package lease gives a piece of stored work to one worker at a time, and to another worker if the first one dies or
// stalls. It has no table of its own: a lease is two columns of the row that describes the work.
//
// # Terms
//
//   - The expiry is the time from which any worker may acquire the lease.
//   - The token is a fencing token. Each acquisition stores a new one, and the worker that stored it is the holder.
//   - A stale holder is a worker whose token has been replaced, or whose row has been finished, cancelled or deleted.
//
// # Use
//
// A worker calls [Table.Acquire], and does the work inside [Keep], which renews the lease. Each transaction that stores
// a result calls [Lease.Check] or [Lease.Update]. Both lock the row until the commit, and return [ErrLost] to a stale
// holder, whose transaction is then rolled back. At the end the worker calls [Lease.Release].
//
// Code that already locks and saves whole rows, perhaps many in one statement, keeps a [State] in each row instead, and
// takes the same steps on that.
//
// # Failure cases
//
//   - The holder dies. Another worker acquires the lease at its expiry, so the work must be safe to repeat or resume.
//   - The holder stalls past the expiry, and another worker acquires the lease. The stale holder's checked writes are
//     refused, and its next renewal cancels its work. Until then both workers run, so effects outside the database
//     are not fenced.
//   - The lease expires, but no other worker acquires it. The token is still valid, and the holder carries on.
//   - A renewal fails because the database is unavailable. The work continues, and the renewal is tried again.
//   - Clocks differ between nodes. Callers supply the time, so a takeover comes early or late by the difference. The
//     token does not depend on clocks being equal.
package lease
