BEGIN;
CREATE TABLE ops_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
CREATE TABLE setting_changes (
  version        BIGINT       NOT NULL,
  name           VARCHAR(64)  NOT NULL,
  value          TEXT         NOT NULL, 
  changed_at     BIGINT       NOT NULL DEFAULT 0,
  changed_by     VARCHAR(255) NOT NULL DEFAULT '',
  rolled_back_to BIGINT,
  PRIMARY KEY (version, name)
) WITHOUT ROWID;
CREATE TABLE setting_counter (
  id      BIGINT NOT NULL PRIMARY KEY,
  version BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE assets (
  merchant_id  BIGINT       NOT NULL,
  id           BIGINT       NOT NULL,
  name         VARCHAR(255) NOT NULL,
  content_type VARCHAR(100) NOT NULL,
  size         BIGINT       NOT NULL,
  created_at   BIGINT       NOT NULL,
  created_by   VARCHAR(255) NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE TABLE asset_locks (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  changes     BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE asset_attachments (
  merchant_id BIGINT NOT NULL,
  holder_id   BIGINT NOT NULL,
  asset_id    BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, holder_id, asset_id)
) WITHOUT ROWID;
CREATE INDEX asset_attachments_by_asset ON asset_attachments (asset_id);
CREATE TABLE asset_gone_holders (
  merchant_id BIGINT NOT NULL,
  holder_id   BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, holder_id)
) WITHOUT ROWID;
CREATE TABLE asset_leftovers (
  merchant_id BIGINT NOT NULL,
  asset_id    BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, asset_id)
) WITHOUT ROWID;
CREATE TABLE alert_rounds (
  id        BIGINT NOT NULL PRIMARY KEY,
  round_id  BIGINT NOT NULL,
  due_at    BIGINT NOT NULL,
  pinged_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE alerts (
  merchant_id BIGINT       NOT NULL, 
  id          BIGINT       NOT NULL,
  kind        VARCHAR(32)  NOT NULL,
  subject     VARCHAR(100) NOT NULL,
  severity    VARCHAR(16)  NOT NULL,
  english     TEXT         NOT NULL,
  chinese     TEXT         NOT NULL,
  witnesses   TEXT         NOT NULL, 
  noticed_at  BIGINT       NOT NULL,
  raised_at   BIGINT       NOT NULL, 
  resolved_at BIGINT       NOT NULL,
  times       BIGINT       NOT NULL,
  told        VARCHAR(16)  NOT NULL, 
  live        BOOLEAN      NOT NULL, 
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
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
) WITHOUT ROWID;
CREATE TABLE alert_recipients (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  settings    TEXT   NOT NULL,
  told_at     BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE dead_work (
  id       BIGINT        NOT NULL PRIMARY KEY,
  queue    VARCHAR(64)   NOT NULL,
  body     MEDIUMTEXT    NOT NULL,
  cause    VARCHAR(2000) NOT NULL,
  trace_id VARCHAR(32)   NOT NULL,
  died_at  BIGINT        NOT NULL
) WITHOUT ROWID;
CREATE TABLE ops_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
) WITHOUT ROWID;
CREATE TABLE ops_readable_from (version BIGINT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO ops_migrations VALUES (1, 0, 1, '2027-01-01 01:07:02');
INSERT INTO ops_migrations VALUES (2, 1, 1, '2027-01-01 01:07:02');
INSERT INTO setting_counter VALUES (1, 0);
INSERT INTO ops_readable_from VALUES (1);
COMMIT;
