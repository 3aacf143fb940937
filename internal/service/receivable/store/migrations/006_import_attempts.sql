-- Readable from version 1.

-- The attempts at a job that never returned, and how much it had stored when the last began.
ALTER TABLE receivable_imports ADD COLUMN unended_attempts BIGINT NOT NULL DEFAULT 0;
ALTER TABLE receivable_imports ADD COLUMN done_at_attempt BIGINT NOT NULL DEFAULT 0;
