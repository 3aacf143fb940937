-- Readable from version 7.

-- The fencing token of the lease on a scan. The lease expires at due_at.
ALTER TABLE scans ADD COLUMN lease_token BIGINT NOT NULL DEFAULT 0;
