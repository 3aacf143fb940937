-- Readable from version 1.

-- Every change to a live setting is a row, and the newest good row of each name is in force.
CREATE TABLE setting_changes (
  version        BIGINT       NOT NULL,
  name           VARCHAR(64)  NOT NULL,
  value          TEXT         NOT NULL, -- Empty for a return to the default.
  changed_at     BIGINT       NOT NULL DEFAULT 0,
  changed_by     VARCHAR(255) NOT NULL DEFAULT '',
  rolled_back_to BIGINT,
  PRIMARY KEY (version, name)
);

-- Its one row numbers the versions, so that their order depends on no node's clock.
CREATE TABLE setting_counter (
  id      BIGINT NOT NULL PRIMARY KEY,
  version BIGINT NOT NULL
);
REPLACE INTO setting_counter VALUES (1, 0);

CREATE TABLE assets (
  merchant_id  BIGINT       NOT NULL,
  id           BIGINT       NOT NULL,
  name         VARCHAR(255) NOT NULL,
  content_type VARCHAR(100) NOT NULL,
  size         BIGINT       NOT NULL,
  created_at   BIGINT       NOT NULL,
  created_by   VARCHAR(255) NOT NULL,
  PRIMARY KEY (merchant_id, id)
);

-- Every change to a merchant's assets first locks its row here.
CREATE TABLE asset_locks (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  changes     BIGINT NOT NULL
);

-- A holder is a campaign or a customer. No two things of any kind share an ID.
CREATE TABLE asset_attachments (
  merchant_id BIGINT NOT NULL,
  holder_id   BIGINT NOT NULL,
  asset_id    BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, holder_id, asset_id)
);
CREATE INDEX asset_attachments_by_asset ON asset_attachments (asset_id);

-- Holders that were deleted or erased, so that a request that saw them just before attaches nothing.
CREATE TABLE asset_gone_holders (
  merchant_id BIGINT NOT NULL,
  holder_id   BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, holder_id)
);

-- Deleted assets whose files may still be there.
CREATE TABLE asset_leftovers (
  merchant_id BIGINT NOT NULL,
  asset_id    BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, asset_id)
);

-- One row. A node claims each round of watching here, and every change to alerts first locks it.
CREATE TABLE alert_rounds (
  id        BIGINT NOT NULL PRIMARY KEY,
  round_id  BIGINT NOT NULL,
  due_at    BIGINT NOT NULL,
  pinged_at BIGINT NOT NULL
);

CREATE TABLE alerts (
  merchant_id BIGINT       NOT NULL, -- 0 for the operator's.
  id          BIGINT       NOT NULL,
  kind        VARCHAR(32)  NOT NULL,
  subject     VARCHAR(100) NOT NULL,
  severity    VARCHAR(16)  NOT NULL,
  english     TEXT         NOT NULL,
  chinese     TEXT         NOT NULL,
  witnesses   TEXT         NOT NULL, -- The watches that say so now.
  noticed_at  BIGINT       NOT NULL,
  raised_at   BIGINT       NOT NULL, -- 0 until its trouble has lasted long enough.
  resolved_at BIGINT       NOT NULL,
  times       BIGINT       NOT NULL,
  told        VARCHAR(16)  NOT NULL, -- The severity that its recipient was told of, until they are told of its end.
  live        BOOLEAN      NOT NULL, -- Whether it is open, or would open again if its trouble came back.
  PRIMARY KEY (merchant_id, id)
);
CREATE INDEX alerts_by_live ON alerts (live);

CREATE TABLE alert_silences (
  merchant_id BIGINT       NOT NULL,
  kind        VARCHAR(32)  NOT NULL,
  whole_kind  BOOLEAN      NOT NULL,
  subject     VARCHAR(100) NOT NULL,
  id          BIGINT       NOT NULL,
  ends_at     BIGINT       NOT NULL,
  created_by  VARCHAR(255) NOT NULL,
  PRIMARY KEY (merchant_id, kind, whole_kind, subject)
);

CREATE TABLE alert_recipients (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  settings    TEXT   NOT NULL,
  told_at     BIGINT NOT NULL
);

CREATE TABLE dead_work (
  id       BIGINT        NOT NULL PRIMARY KEY,
  queue    VARCHAR(64)   NOT NULL,
  body     MEDIUMTEXT    NOT NULL,
  cause    VARCHAR(2000) NOT NULL,
  trace_id VARCHAR(32)   NOT NULL,
  died_at  BIGINT        NOT NULL
);

CREATE TABLE ops_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
);
