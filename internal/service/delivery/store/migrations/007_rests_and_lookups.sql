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

-- The lowest and highest message of an attempt's call, or 0 if a crash has lost that.
ALTER TABLE attempts ADD COLUMN first_seq BIGINT NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN last_seq BIGINT NOT NULL DEFAULT 0;

-- Receipts that count only if their call turns out to have been accepted.
CREATE TABLE held_receipts (
  batch_id    BIGINT      NOT NULL,
  seq         BIGINT      NOT NULL,
  attempt     BIGINT      NOT NULL,
  code        VARCHAR(64) NOT NULL,
  channel_id  BIGINT      NOT NULL,
  fault       VARCHAR(16) NOT NULL,
  received_at BIGINT      NOT NULL,
  PRIMARY KEY (batch_id, seq, attempt, code)
);
CREATE INDEX held_receipts_by_age ON held_receipts (received_at);

-- The attempts at which a provider said that the recipient has opted out.
CREATE TABLE provider_opt_outs (
  batch_id BIGINT      NOT NULL,
  seq      BIGINT      NOT NULL,
  attempt  BIGINT      NOT NULL,
  code     VARCHAR(64) NOT NULL,
  PRIMARY KEY (batch_id, seq, attempt)
);

-- The codes that opted out too many of a batch to be believed.
CREATE TABLE doubted_codes (
  batch_id   BIGINT      NOT NULL,
  channel_id BIGINT      NOT NULL,
  code       VARCHAR(64) NOT NULL,
  last_at    BIGINT      NOT NULL,
  PRIMARY KEY (batch_id, channel_id, code)
);

-- Why a reply's phone may not be its sender's, if so.
ALTER TABLE replies ADD COLUMN sender VARCHAR(16) NOT NULL DEFAULT '';

-- The provider's code in a batch that an entry rests on, if it rests on nothing else.
ALTER TABLE blacklist ADD COLUMN basis VARCHAR(128) NOT NULL DEFAULT '';
CREATE INDEX blacklist_by_basis ON blacklist (basis);
