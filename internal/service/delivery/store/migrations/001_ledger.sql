-- Readable from version 1.

-- Every transaction that changes a merchant's messages first locks its row here.
CREATE TABLE accounts (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  rules       TEXT   NOT NULL, -- The send window and the caps.
  subscribers TEXT   NOT NULL, -- The webhooks that want each event.
  balance     BIGINT NOT NULL, -- Money is in ten-thousandths. These three are the sums of the billing entries.
  reserved    BIGINT NOT NULL,
  spent       BIGINT NOT NULL,
  daily_quota BIGINT NOT NULL,
  quota_day   BIGINT NOT NULL,
  quota_used  BIGINT NOT NULL
);

CREATE TABLE holds (
  merchant_id BIGINT      NOT NULL, -- 0 for all merchants.
  cause       VARCHAR(16) NOT NULL,
  created_at  BIGINT      NOT NULL,
  PRIMARY KEY (merchant_id, cause)
);

CREATE TABLE templates (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  name        VARCHAR(200) NOT NULL,
  version_id  BIGINT       NOT NULL,
  validity    BIGINT       NOT NULL, -- The seconds after which an unsent code expires.
  revised_by  BIGINT       NOT NULL, -- The person who made that version, or 0 for the first.
  PRIMARY KEY (merchant_id, id)
);

-- A row here never changes and outlives its template, since the ledger's texts are rendered from it.
CREATE TABLE template_versions (
  id          BIGINT      NOT NULL PRIMARY KEY,
  merchant_id BIGINT      NOT NULL,
  template_id BIGINT      NOT NULL,
  number      BIGINT      NOT NULL,
  kind        VARCHAR(16) NOT NULL,
  signature   VARCHAR(64) NOT NULL,
  body        TEXT        NOT NULL,
  created_at  BIGINT      NOT NULL
);
CREATE UNIQUE INDEX template_versions_by_template ON template_versions (template_id, number);

CREATE TABLE channels (
  id              BIGINT       NOT NULL PRIMARY KEY,
  merchant_id     BIGINT       NOT NULL, -- 0 for the platform's.
  name            VARCHAR(200) NOT NULL,
  kind            VARCHAR(32)  NOT NULL,
  staff           BOOLEAN      NOT NULL,
  templated       BOOLEAN      NOT NULL,
  linked          BOOLEAN      NOT NULL,
  address         VARCHAR(32)  NOT NULL,
  sealed_config   MEDIUMBLOB   NOT NULL,
  managed_secrets BOOLEAN      NOT NULL DEFAULT FALSE, -- They come from Nacos.
  region          VARCHAR(2)   NOT NULL, -- Where replies with no country code are from.
  priority        BIGINT       NOT NULL,
  max_in_flight   BIGINT       NOT NULL,
  rate_per_second DOUBLE       NOT NULL,
  timeout_ms      BIGINT       NOT NULL,
  retry_delays_ms TEXT         NOT NULL,
  routing         TEXT         NOT NULL,
  price           BIGINT       NOT NULL,
  currency        VARCHAR(3)   NOT NULL,
  failing_since   BIGINT       NOT NULL,
  failure_code    VARCHAR(64)  NOT NULL,
  malformed       BIGINT       NOT NULL,
  enabled         BOOLEAN      NOT NULL,
  deleted         BOOLEAN      NOT NULL, -- It stays, for the receipts and lookups of what it sent.
  revision        BIGINT       NOT NULL,
  retargeted_at   BIGINT       NOT NULL, -- When it was last pointed at another gateway.
  paced_until     BIGINT       NOT NULL, -- Microseconds: the rate allows the next message then.
  created_at      BIGINT       NOT NULL
);
CREATE INDEX channels_by_merchant ON channels (merchant_id, id);

-- Who may use which of the platform's channels.
CREATE TABLE grants (
  merchant_id BIGINT NOT NULL,
  channel_id  BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, channel_id)
);

-- A version of a template as one channel knows it. An edit makes a new version, which has none.
CREATE TABLE bindings (
  merchant_id BIGINT       NOT NULL,
  version_id  BIGINT       NOT NULL,
  channel_id  BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  state       VARCHAR(16)  NOT NULL,
  reason      VARCHAR(500) NOT NULL,
  signature   VARCHAR(64)  NOT NULL,
  code        VARCHAR(64)  NOT NULL,
  wording     TEXT         NOT NULL,
  variables   TEXT         NOT NULL,
  abroad      BOOLEAN      NOT NULL,
  updated_at  BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, version_id, channel_id)
);
CREATE UNIQUE INDEX bindings_by_id ON bindings (id);
CREATE INDEX bindings_by_channel ON bindings (channel_id, state);

-- A batch is one launch of a campaign, one day's single messages from one version of a template, one test send, or one
-- day's notes to staff through the same channels.
CREATE TABLE batches (
  id          BIGINT      NOT NULL PRIMARY KEY,
  merchant_id BIGINT      NOT NULL,
  campaign_id BIGINT      NOT NULL,
  version_id  BIGINT      NOT NULL,
  lane        BIGINT      NOT NULL,
  channel_ids TEXT        NOT NULL,
  sandbox     BOOLEAN     NOT NULL,
  test        BOOLEAN     NOT NULL,
  staff       BOOLEAN     NOT NULL,
  tariff      TEXT        NOT NULL,
  timezone    VARCHAR(64) NOT NULL,
  trace_id    VARCHAR(32) NOT NULL,
  created_at  BIGINT      NOT NULL,
  expires_at  BIGINT      NOT NULL,
  state       VARCHAR(16) NOT NULL,
  revision    BIGINT      NOT NULL,
  next_seq    BIGINT      NOT NULL, -- No message from here on was ever claimed.
  last_seq    BIGINT      NOT NULL,
  newest      BIGINT      NOT NULL, -- The place of its newest message in the log.
  due_at      BIGINT      NOT NULL, -- When it next has work, or 0.
  resend      TEXT        NOT NULL,
  resend_seq  BIGINT      NOT NULL, -- How far that resend has got, or 0 once it is done.
  finished    BOOLEAN     NOT NULL,
  reports     BIGINT      NOT NULL
);
CREATE INDEX batches_by_merchant ON batches (merchant_id, newest);
CREATE INDEX batches_by_campaign ON batches (campaign_id, version_id, created_at);
CREATE INDEX batches_by_due ON batches (due_at);

-- The ledger. No index holds a column that changes, so sending rewrites rows in place and in order. What is out of the
-- ordinary is found through claims, retries and lookups instead.
CREATE TABLE messages (
  batch_id   BIGINT       NOT NULL,
  seq        BIGINT       NOT NULL, -- 1, 2, 3… in a campaign, in phone order. An ID for a single message.
  recipient  VARCHAR(254),          -- A phone number or a staff address. NULL once erased.
  occasion   BIGINT       NOT NULL, -- 0 in a campaign, which writes to a recipient once. Otherwise seq.
  variables  MEDIUMTEXT   NOT NULL,
  parts      SMALLINT     NOT NULL,
  trace_id   VARCHAR(32)  NOT NULL DEFAULT '',
  state      SMALLINT     NOT NULL,
  reason     VARCHAR(32)  NOT NULL DEFAULT '',
  code       VARCHAR(64)  NOT NULL DEFAULT '',
  attempts   INTEGER      NOT NULL DEFAULT 0,
  retries    SMALLINT     NOT NULL DEFAULT 0,
  channel_id BIGINT       NOT NULL DEFAULT 0,
  status_at  BIGINT       NOT NULL,
  expires_at BIGINT       NOT NULL DEFAULT 0, -- Of a code or a note.
  passed     INTEGER      NOT NULL DEFAULT 0, -- A bit for each of its batch's channels that a note has given up on.
  piece      INTEGER      NOT NULL DEFAULT 0, -- How many pieces of a long note have gone.
  PRIMARY KEY (batch_id, seq)
);
CREATE UNIQUE INDEX messages_by_recipient ON messages (batch_id, recipient, occasion);

-- Messages that were marked together, until the last of their calls is recorded.
CREATE TABLE claims (
  id          BIGINT NOT NULL PRIMARY KEY,
  merchant_id BIGINT NOT NULL,
  batch_id    BIGINT NOT NULL,
  channel_id  BIGINT NOT NULL,
  first_seq   BIGINT NOT NULL,
  last_seq    BIGINT NOT NULL,
  calls       BIGINT NOT NULL,
  marked_at   BIGINT NOT NULL,
  deadline    BIGINT NOT NULL
);

-- The ranges of campaigns that are out in the queue. It is their outbox: a row is published until its range is passed.
CREATE TABLE tickets (
  batch_id  BIGINT NOT NULL,
  first_seq BIGINT NOT NULL,
  last_seq  BIGINT NOT NULL,
  due_at    BIGINT NOT NULL,
  PRIMARY KEY (batch_id, first_seq)
);

-- Pending messages behind their batch's next_seq.
CREATE TABLE retries (
  batch_id  BIGINT NOT NULL,
  seq       BIGINT NOT NULL,
  due_at    BIGINT NOT NULL,
  call_size BIGINT NOT NULL, -- After a refused call, the most messages in its next one. Otherwise 0.
  PRIMARY KEY (batch_id, seq)
);
CREATE INDEX retries_by_due ON retries (batch_id, due_at, seq);

-- Unknown messages that their provider can be asked about.
CREATE TABLE lookups (
  batch_id    BIGINT NOT NULL,
  seq         BIGINT NOT NULL,
  merchant_id BIGINT NOT NULL,
  channel_id  BIGINT NOT NULL,
  attempt     BIGINT NOT NULL,
  since       BIGINT NOT NULL,
  due_at      BIGINT NOT NULL,
  PRIMARY KEY (batch_id, seq)
);
CREATE INDEX lookups_by_due ON lookups (due_at);

-- Every attempt but one that was simply accepted, which the message's own row describes.
CREATE TABLE attempts (
  batch_id   BIGINT      NOT NULL,
  seq        BIGINT      NOT NULL,
  number     BIGINT      NOT NULL,
  channel_id BIGINT      NOT NULL,
  marked_at  BIGINT      NOT NULL,
  outcome    VARCHAR(16) NOT NULL,
  code       VARCHAR(64) NOT NULL,
  PRIMARY KEY (batch_id, seq, number)
);

-- The ledger, grouped. It changes in the same transaction as the messages.
CREATE TABLE totals (
  batch_id    BIGINT      NOT NULL,
  hour        BIGINT      NOT NULL,
  channel_id  BIGINT      NOT NULL,
  state       SMALLINT    NOT NULL,
  reason      VARCHAR(32) NOT NULL,
  code        VARCHAR(64) NOT NULL, -- Only for failed and undelivered messages.
  merchant_id BIGINT      NOT NULL,
  messages    BIGINT      NOT NULL,
  parts       BIGINT      NOT NULL,
  PRIMARY KEY (batch_id, hour, channel_id, state, reason, code)
);
CREATE INDEX totals_by_hour ON totals (merchant_id, hour);
CREATE INDEX totals_by_state ON totals (state, hour);

-- The log's index: where in each block of a batch the messages of each status lie. It changes with the totals, by a few
-- neighbouring rows a transaction, where an index on the messages would change by a row for every message.
CREATE TABLE spans (
  batch_id   BIGINT      NOT NULL,
  block      BIGINT      NOT NULL,
  minute     BIGINT      NOT NULL, -- Keeps a late retry from widening the times of its whole block.
  channel_id BIGINT      NOT NULL,
  state      SMALLINT    NOT NULL,
  reason     VARCHAR(32) NOT NULL,
  messages   BIGINT      NOT NULL,
  first_seq  BIGINT      NOT NULL, -- These four bound every message that ever had the status.
  last_seq   BIGINT      NOT NULL,
  earliest   BIGINT      NOT NULL,
  latest     BIGINT      NOT NULL,
  PRIMARY KEY (batch_id, block, minute, channel_id, state, reason)
);

-- The archive. A batch and its totals enter it in one transaction, which ends the ledger's hold on the batch. Its
-- messages follow a page at a time. Retention deletes only the messages.
CREATE TABLE archived_batches (
  id          BIGINT      NOT NULL PRIMARY KEY,
  merchant_id BIGINT      NOT NULL,
  campaign_id BIGINT      NOT NULL,
  version_id  BIGINT      NOT NULL,
  sandbox     BOOLEAN     NOT NULL,
  test        BOOLEAN     NOT NULL,
  staff       BOOLEAN     NOT NULL,
  trace_id    VARCHAR(32) NOT NULL,
  last_seq    BIGINT      NOT NULL,
  newest      BIGINT      NOT NULL,
  ended_at    BIGINT      NOT NULL, -- No message's time is later.
  progress    TEXT        NOT NULL, -- Its final counts and cost.
  stage       VARCHAR(8)  NOT NULL  -- moving, kept or deleted: where its messages are.
);
CREATE INDEX archived_batches_by_merchant ON archived_batches (merchant_id, stage, newest);
CREATE INDEX archived_batches_by_campaign ON archived_batches (campaign_id);
CREATE INDEX archived_batches_by_stage ON archived_batches (stage, ended_at);

CREATE TABLE archived_messages (
  batch_id   BIGINT       NOT NULL,
  seq        BIGINT       NOT NULL,
  recipient  VARCHAR(254),
  occasion   BIGINT       NOT NULL,
  variables  MEDIUMTEXT   NOT NULL,
  parts      SMALLINT     NOT NULL,
  trace_id   VARCHAR(32)  NOT NULL,
  state      SMALLINT     NOT NULL,
  reason     VARCHAR(32)  NOT NULL,
  code       VARCHAR(64)  NOT NULL,
  attempts   INTEGER      NOT NULL,
  channel_id BIGINT       NOT NULL,
  status_at  BIGINT       NOT NULL,
  PRIMARY KEY (batch_id, seq)
);
CREATE UNIQUE INDEX archived_messages_by_recipient ON archived_messages (batch_id, recipient, occasion);

CREATE TABLE archived_totals (
  batch_id    BIGINT      NOT NULL,
  hour        BIGINT      NOT NULL,
  channel_id  BIGINT      NOT NULL,
  state       SMALLINT    NOT NULL,
  reason      VARCHAR(32) NOT NULL,
  code        VARCHAR(64) NOT NULL,
  merchant_id BIGINT      NOT NULL,
  messages    BIGINT      NOT NULL,
  parts       BIGINT      NOT NULL,
  PRIMARY KEY (batch_id, hour, channel_id, state, reason, code)
);
CREATE INDEX archived_totals_by_hour ON archived_totals (merchant_id, hour);

-- How many numbers a reply put on the blacklist. It names nobody, so an erasure leaves it as it is.
CREATE TABLE opt_out_totals (
  merchant_id BIGINT NOT NULL,
  hour        BIGINT NOT NULL,
  opt_outs    BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, hour)
);

-- What is billed, and how that changes the wallet. Entries are only ever added, in the same transaction as the change of state.
CREATE TABLE billing_entries (
  merchant_id BIGINT     NOT NULL,
  id          BIGINT     NOT NULL,
  batch_id    BIGINT     NOT NULL,
  channel_id  BIGINT     NOT NULL,
  kind        VARCHAR(8) NOT NULL,
  parts       BIGINT     NOT NULL,
  balance     BIGINT     NOT NULL,
  reserved    BIGINT     NOT NULL,
  spent       BIGINT     NOT NULL,
  created_at  BIGINT     NOT NULL,
  PRIMARY KEY (merchant_id, id)
);

-- The entries as a person reads them: summed by the merchant's day, and by campaign, template or top-up.
CREATE TABLE statement_lines (
  merchant_id BIGINT       NOT NULL,
  day         VARCHAR(10)  NOT NULL,
  source_id   BIGINT       NOT NULL,
  channel_id  BIGINT       NOT NULL,
  kind        VARCHAR(16)  NOT NULL,
  reference   VARCHAR(100) NOT NULL,
  note        VARCHAR(500) NOT NULL,
  parts       BIGINT       NOT NULL,
  topped_up   BIGINT       NOT NULL,
  charged     BIGINT       NOT NULL,
  refunded    BIGINT       NOT NULL,
  own_cost    BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, day, source_id, channel_id)
);

-- The IDs of providers whose receipts name a message by nothing else.
CREATE TABLE provider_references (
  channel_id  BIGINT       NOT NULL,
  reference   VARCHAR(128) NOT NULL,
  merchant_id BIGINT       NOT NULL,
  batch_id    BIGINT       NOT NULL,
  seq         BIGINT       NOT NULL,
  attempt     BIGINT       NOT NULL,
  parts       BIGINT       NOT NULL,
  delivered   BOOLEAN      NOT NULL,
  marked_at   BIGINT       NOT NULL,
  PRIMARY KEY (channel_id, reference)
);
CREATE INDEX provider_references_by_message ON provider_references (batch_id, seq);
CREATE INDEX provider_references_by_age ON provider_references (marked_at);

CREATE TABLE receipt_polls (
  batch_id    BIGINT NOT NULL,
  channel_id  BIGINT NOT NULL,
  merchant_id BIGINT NOT NULL,
  next_seq    BIGINT NOT NULL,
  due_at      BIGINT NOT NULL,
  PRIMARY KEY (batch_id, channel_id)
);

-- Who has written to a number through the platform's channels.
CREATE TABLE contacts (
  phone       VARCHAR(254) NOT NULL,
  channel_id  BIGINT       NOT NULL,
  merchant_id BIGINT       NOT NULL,
  written_at  BIGINT       NOT NULL,
  marketed_at BIGINT       NOT NULL,
  PRIMARY KEY (phone, channel_id, merchant_id)
);

CREATE TABLE dead_numbers (
  merchant_id BIGINT       NOT NULL,
  phone       VARCHAR(254) NOT NULL,
  strikes     BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, phone)
);

CREATE TABLE idempotency_keys (
  merchant_id BIGINT        NOT NULL,
  key_digest  VARBINARY(32) NOT NULL,
  body_digest VARBINARY(32) NOT NULL,
  batch_id    BIGINT        NOT NULL,
  seq         BIGINT        NOT NULL,
  created_at  BIGINT        NOT NULL,
  PRIMARY KEY (merchant_id, key_digest)
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);

-- When each number was last sent marketing: the slots of the frequency cap.
CREATE TABLE cap_slots (
  merchant_id BIGINT          NOT NULL,
  phone       VARCHAR(254)    NOT NULL,
  taken       VARBINARY(4096) NOT NULL,
  PRIMARY KEY (merchant_id, phone)
);

CREATE TABLE blacklist (
  merchant_id BIGINT       NOT NULL,
  phone       VARCHAR(254) NOT NULL,
  scope       VARCHAR(16)  NOT NULL,
  reason      VARCHAR(500) NOT NULL,
  source      VARCHAR(16)  NOT NULL,
  created_at  BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, phone)
);

-- All that is left of a blacklisted customer who was erased.
CREATE TABLE erased_opt_outs (
  merchant_id BIGINT        NOT NULL,
  digest      VARBINARY(32) NOT NULL,
  scope       VARCHAR(16)   NOT NULL,
  PRIMARY KEY (merchant_id, digest)
);

-- Customers erased while a batch was being staged, whose page of the audience may be yet to come.
CREATE TABLE staging_erasures (
  batch_id BIGINT        NOT NULL,
  digest   VARBINARY(32) NOT NULL,
  PRIMARY KEY (batch_id, digest)
);

-- Whose values a test showed on somebody else's phone, so that their erasure finds it.
CREATE TABLE test_models (
  merchant_id BIGINT        NOT NULL,
  digest      VARBINARY(32) NOT NULL,
  batch_id    BIGINT        NOT NULL,
  PRIMARY KEY (merchant_id, digest, batch_id)
);

CREATE TABLE replies (
  merchant_id BIGINT      NOT NULL,
  id          BIGINT      NOT NULL,
  channel_id  BIGINT      NOT NULL,
  phone       VARCHAR(64) NOT NULL,
  text        TEXT        NOT NULL,
  opt_out     BOOLEAN     NOT NULL,
  reference   VARCHAR(128) NOT NULL,
  received_at BIGINT      NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE INDEX replies_by_phone ON replies (merchant_id, phone, id);

CREATE TABLE unmatched_receipts (
  merchant_id BIGINT       NOT NULL,
  channel_id  BIGINT       NOT NULL,
  reference   VARCHAR(128) NOT NULL,
  delivered   BOOLEAN      NOT NULL,
  code        VARCHAR(64)  NOT NULL,
  fault       VARCHAR(16)  NOT NULL,
  received_at BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, channel_id, reference)
);
CREATE INDEX unmatched_receipts_by_age ON unmatched_receipts (received_at);

CREATE TABLE delivery_keys (
  name    VARCHAR(16)    NOT NULL PRIMARY KEY,
  wrapped VARBINARY(128) NOT NULL
);

-- How often the rows that are cached have changed.
CREATE TABLE delivery_counters (
  name    VARCHAR(64) NOT NULL PRIMARY KEY,
  changes BIGINT      NOT NULL
);

CREATE TABLE delivery_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
);

-- Which search indices mirror the ledger. With no row, none do. These three tables are infra/mirror's.
CREATE TABLE delivery_index (
  id         BIGINT NOT NULL PRIMARY KEY,
  generation BIGINT NOT NULL,
  marked_to  BIGINT NOT NULL
);

CREATE TABLE delivery_index_months (
  generation BIGINT     NOT NULL,
  month      VARCHAR(7) NOT NULL,
  PRIMARY KEY (generation, month)
);

-- The indexer's outbox: what has changed in each block since it was indexed.
CREATE TABLE delivery_index_marks (
  group_id  BIGINT NOT NULL,
  block     BIGINT NOT NULL,
  owner_id  BIGINT NOT NULL,
  version   BIGINT NOT NULL,
  first_row BIGINT NOT NULL,
  last_row  BIGINT NOT NULL,
  due_at    BIGINT NOT NULL, -- 0 if nothing has.
  out_until BIGINT NOT NULL,
  PRIMARY KEY (group_id, block)
);
CREATE INDEX delivery_index_marks_by_due ON delivery_index_marks (due_at);
CREATE INDEX delivery_index_marks_by_owner ON delivery_index_marks (owner_id, due_at);

-- The merchants that have messages saved in the file store, and the numbers that are yet to be erased there.
CREATE TABLE saved_logs (
  merchant_id BIGINT NOT NULL PRIMARY KEY
);

CREATE TABLE saved_log_erasures (
  merchant_id BIGINT        NOT NULL,
  id          BIGINT        NOT NULL,
  digest      VARBINARY(32) NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
