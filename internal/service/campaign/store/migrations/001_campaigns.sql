-- Readable from version 1.

CREATE TABLE campaigns (
  merchant_id         BIGINT       NOT NULL,
  id                  BIGINT       NOT NULL,
  created_at          BIGINT       NOT NULL,
  name                VARCHAR(200) NOT NULL,
  template_id         BIGINT       NOT NULL,
  segment_ids         TEXT         NOT NULL,
  exclude_segment_ids TEXT         NOT NULL,
  channel_ids         TEXT         NOT NULL,
  send_at             BIGINT       NOT NULL,
  expires_at          BIGINT       NOT NULL,
  timezone            VARCHAR(64)  NOT NULL,
  state               VARCHAR(16)  NOT NULL,
  failure             TEXT         NOT NULL,
  trace_id            VARCHAR(32)  NOT NULL,
  batch_id            BIGINT       NOT NULL, -- The launch in progress or, once due_at is 0, the one that was decided.
  due_at              BIGINT       NOT NULL, -- When a node should prepare it: at once, or at the end of a launch's lease.
  revision            BIGINT       NOT NULL,
  report_serial       BIGINT       NOT NULL,
  resend              TEXT         NOT NULL,
  launched_at         BIGINT       NOT NULL,
  ended_at            BIGINT       NOT NULL,
  edited_by           TEXT         NOT NULL,
  edited_by_person    BIGINT       NOT NULL,
  edited_at           BIGINT       NOT NULL,
  approval            TEXT         NOT NULL,
  content             VARCHAR(32)  NOT NULL, -- The fingerprint of what was launched.
  started_at          BIGINT       NOT NULL, -- When it began to be prepared.
  copy_of             BIGINT       NOT NULL, -- The draft that a recurring job made it from, or 0.
  archived_at         BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE INDEX campaigns_by_due ON campaigns (due_at);
CREATE INDEX campaigns_by_state ON campaigns (state, ended_at);

-- The runs of recurring jobs that have made their copy. A row outlives its copy, so that no run makes another.
CREATE TABLE campaign_repeats (
  merchant_id BIGINT NOT NULL,
  run_id      BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, run_id)
);

CREATE TABLE campaign_settings (
  merchant_id      BIGINT  NOT NULL PRIMARY KEY,
  require_approval BOOLEAN NOT NULL
);

-- What launching a campaign would do, and the job that works it out. A row is kept for an hour.
CREATE TABLE statements (
  merchant_id BIGINT      NOT NULL,
  campaign_id BIGINT      NOT NULL,
  content     VARCHAR(32) NOT NULL,
  created_at  BIGINT      NOT NULL,
  run         BIGINT      NOT NULL,
  due_at      BIGINT      NOT NULL, -- When a node should take it up, or 0 once it has ended.
  findings    MEDIUMTEXT  NOT NULL,
  failure     TEXT        NOT NULL,
  trace_id    VARCHAR(32) NOT NULL,
  PRIMARY KEY (merchant_id, campaign_id)
);
CREATE INDEX statements_by_due ON statements (due_at);

-- How often the rows that are cached have changed.
CREATE TABLE campaign_counters (
  name    VARCHAR(64) NOT NULL PRIMARY KEY,
  changes BIGINT      NOT NULL
);

CREATE TABLE campaign_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
);
