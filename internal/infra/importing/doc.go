// Package importing is the pipeline that imports uploaded files. A service creates one [Pipeline] on its own table of
// jobs, and calls [Register] for each [Kind] of file that it imports. A kind supplies its options, its progress and the
// [Task] that turns rows into stored data. The pipeline does the rest.
//
// # The life of a job
//
//  1. [Importer.Enqueue] stores the upload, and then a job in the state running.
//  2. A worker on any node claims the job, which acquires its lease. A merchant's jobs run one at a time and in order,
//     whatever their kinds, so that the later file wins.
//  3. The worker waits for memory, records that an attempt begins, and runs the task.
//  4. The task stores its rows in short transactions. [Commit] saves the progress in each of them, and fails with
//     lease.ErrLost if the job has been cancelled or taken over.
//  5. The job ends as done, failed or cancelled, and its upload is deleted. Its rejected rows are kept for [RejectsTTL].
//
// # Failure cases
//
//   - The task returns a problem. The file is at fault, and the job fails with that problem.
//   - The task returns any other error, or panics. The job is retried with a growing delay, and fails at [MaxErrors].
//   - The node shuts down, or the job cannot get more memory. The job is released, and no error is counted.
//   - The process crashes. Another worker claims the job when the lease expires, and the task resumes from the stored
//     progress. The job fails after [MaxCrashes] crashes with no progress in between.
//
// # Without a job
//
// A preview or a synchronous import has no job. It uses [Spool], [EachRow], [Rejects] and [History] directly.
//
// # Corrected rejects
//
// A user may download a job's rejected rows, correct them and upload that file. [History] recognises such a file and
// finds the import that it came from, so that its rows get the same options. The API calls these files mended rejects.
package importing
