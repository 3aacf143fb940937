-- Readable from version 2.

-- The text, the rules and the prices at the launch, which a scheduled campaign keeps.
ALTER TABLE campaigns ADD COLUMN confirmed MEDIUMTEXT NOT NULL DEFAULT ('null');
ALTER TABLE campaigns ADD COLUMN service_notice BOOLEAN NOT NULL DEFAULT FALSE;

-- The import whose rows it goes to in place of segments, with the rule that picks them.
ALTER TABLE campaigns ADD COLUMN file TEXT NOT NULL DEFAULT ('null');

-- confirmed and service_notice depend on what other services hold, so the campaign service fills them in before it launches anything.
ALTER TABLE campaigns ADD COLUMN needs_upgrade BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE campaigns SET needs_upgrade = TRUE WHERE state <> 'cancelled' AND (batch_id = 0 OR due_at <> 0);

-- Stored preflights lack the new figures, and are worked out again on request.
DELETE FROM statements;

-- The copy that a run made, since the run fails if the copy's launch fails.
ALTER TABLE campaign_repeats ADD COLUMN campaign_id BIGINT NOT NULL DEFAULT 0;
