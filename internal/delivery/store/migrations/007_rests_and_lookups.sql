-- Readable from version 7.

-- When the entry of a dead number ends. A person's wish has 0, and never does.
ALTER TABLE blacklist ADD COLUMN rests_until BIGINT NOT NULL DEFAULT 0;
CREATE INDEX blacklist_by_rest ON blacklist (rests_until);

-- Only a merchant's import made such an entry block everything.
UPDATE blacklist SET source = 'merchant' WHERE source = 'dead' AND scope = 'all';

-- The others rest for 30 days from when the ledger was last used, so that none ends with the upgrade itself.
UPDATE blacklist SET rests_until = 2592000000 + (SELECT COALESCE(MAX(created_at), 0) FROM batches) WHERE source = 'dead';
UPDATE blacklist SET rests_until = 2592000000 + created_at WHERE source = 'dead' AND rests_until < 2592000000 + created_at;

-- The channels whose providers answer no lookup.
CREATE TABLE lookup_faults (
  channel_id BIGINT      NOT NULL PRIMARY KEY,
  since      BIGINT      NOT NULL,
  last_at    BIGINT      NOT NULL,
  code       VARCHAR(64) NOT NULL
);
