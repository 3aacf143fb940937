-- Readable from version 1.

-- The queues and applications that channels pull from. A source hands an item to one reader, so it has one channel.
CREATE TABLE pulls (
  channel_id    BIGINT        NOT NULL,
  topic         VARCHAR(16)   NOT NULL,
  source        VARBINARY(32),          -- A digest of its name. NULL once another channel has taken it over.
  worked        BOOLEAN       NOT NULL,
  emptied_at    BIGINT        NOT NULL, -- A recent time when a pull left nothing there, or 0.
  failing_since BIGINT        NOT NULL,
  failure_code  VARCHAR(64)   NOT NULL,
  PRIMARY KEY (channel_id, topic)
);
CREATE UNIQUE INDEX pulls_by_source ON pulls (source);

-- Pulls of replies that are handed out once, from before the call until the replies are stored.
CREATE TABLE pull_doubts (
  id         BIGINT  NOT NULL PRIMARY KEY,
  channel_id BIGINT  NOT NULL,
  emptied_at BIGINT  NOT NULL, -- That of its source, before the call.
  due_at     BIGINT  NOT NULL, -- If it is still here then, its replies count as lost.
  suspect    BOOLEAN NOT NULL  -- They are likely lost already: its answer never came, or a node has started since.
);

-- Walks through those who were sent marketing, asking for the replies that a pull has lost.
CREATE TABLE reply_rechecks (
  channel_id    BIGINT      NOT NULL PRIMARY KEY,
  emptied_at    BIGINT      NOT NULL,
  lost_at       BIGINT      NOT NULL,
  batch_id      BIGINT      NOT NULL, -- It goes from the newest batch down.
  next_seq      BIGINT      NOT NULL,
  due_at        BIGINT      NOT NULL,
  failing_since BIGINT      NOT NULL,
  failure_code  VARCHAR(64) NOT NULL
);

-- These follow pull_doubts and reply_rechecks, for each channel on the account, so that sending need not read them.
ALTER TABLE channels ADD COLUMN recheck_since BIGINT NOT NULL DEFAULT 0;
ALTER TABLE channels ADD COLUMN recheck_code VARCHAR(64) NOT NULL DEFAULT '';

-- Whether its provider has refused the callback URL, and not called it since.
ALTER TABLE channels ADD COLUMN callback_refused BOOLEAN NOT NULL DEFAULT FALSE;

-- Whether a callback has come from the provider that it now points at, and whether one has held a reply.
ALTER TABLE channels ADD COLUMN heard BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE channels ADD COLUMN heard_reply BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE channels SET heard_reply = TRUE WHERE id IN (SELECT channel_id FROM replies);
-- A receipt (states 5 and 6) proves nothing where a lookup may have brought it.
UPDATE channels SET heard = TRUE WHERE heard_reply OR id IN (SELECT channel_id FROM unmatched_receipts)
  OR kind IN ('http', 'twilio') AND id IN (SELECT channel_id FROM totals WHERE state IN (5, 6));

-- Keyed hashes of erased replies, so that one which its provider gives again is known for a repeat.
CREATE TABLE erased_replies (
  digest      VARBINARY(32) NOT NULL PRIMARY KEY,
  received_at BIGINT        NOT NULL
);

-- The sender as its provider masked it. An erased reply's digest is made of it, since a repeat comes masked too.
ALTER TABLE replies ADD COLUMN masked_sender VARCHAR(64) NOT NULL DEFAULT '';
