-- Readable from version 2.

-- A campaign of notices meets the opt-outs and the send window, unless it is a service notice.
ALTER TABLE batches ADD COLUMN promotional BOOLEAN NOT NULL DEFAULT FALSE;
