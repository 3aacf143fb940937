-- Readable from version 2.

-- The backup job used to start paused. If nobody has touched it, it goes, and the start makes it anew, running.
DELETE FROM jobs WHERE kind = 'data.backup' AND paused AND last_run_id = 0 AND asked_at = 0 AND timed_at = created_at;
