BEGIN;
CREATE TABLE campaign_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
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
  batch_id            BIGINT       NOT NULL, 
  due_at              BIGINT       NOT NULL, 
  revision            BIGINT       NOT NULL,
  report_serial       BIGINT       NOT NULL,
  resend              TEXT         NOT NULL,
  launched_at         BIGINT       NOT NULL,
  ended_at            BIGINT       NOT NULL,
  edited_by           TEXT         NOT NULL,
  edited_by_person    BIGINT       NOT NULL,
  edited_at           BIGINT       NOT NULL,
  approval            TEXT         NOT NULL,
  content             VARCHAR(32)  NOT NULL, 
  started_at          BIGINT       NOT NULL, 
  copy_of             BIGINT       NOT NULL, 
  archived_at         BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE INDEX campaigns_by_due ON campaigns (due_at);
CREATE INDEX campaigns_by_state ON campaigns (state, ended_at);
CREATE TABLE campaign_repeats (
  merchant_id BIGINT NOT NULL,
  run_id      BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, run_id)
) WITHOUT ROWID;
CREATE TABLE campaign_settings (
  merchant_id      BIGINT  NOT NULL PRIMARY KEY,
  require_approval BOOLEAN NOT NULL
) WITHOUT ROWID;
CREATE TABLE statements (
  merchant_id BIGINT      NOT NULL,
  campaign_id BIGINT      NOT NULL,
  content     VARCHAR(32) NOT NULL,
  created_at  BIGINT      NOT NULL,
  run         BIGINT      NOT NULL,
  due_at      BIGINT      NOT NULL, 
  findings    MEDIUMTEXT  NOT NULL,
  failure     TEXT        NOT NULL,
  trace_id    VARCHAR(32) NOT NULL,
  PRIMARY KEY (merchant_id, campaign_id)
) WITHOUT ROWID;
CREATE INDEX statements_by_due ON statements (due_at);
CREATE TABLE campaign_counters (
  name    VARCHAR(64) NOT NULL PRIMARY KEY,
  changes BIGINT      NOT NULL
) WITHOUT ROWID;
CREATE TABLE campaign_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
) WITHOUT ROWID;
CREATE TABLE campaign_readable_from (version BIGINT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO campaign_migrations VALUES (1, 0, 1, '2027-01-01 01:07:01');
INSERT INTO campaign_migrations VALUES (2, 1, 1, '2027-01-01 01:07:01');
INSERT INTO campaigns VALUES (3683871994214679056, 3683871996764064182, 1798765623419, 'campaign', 3683871996413647286, '["rzkvmw6kthh2"]', 'null', 'null', 0, 0, 'Asia/Shanghai', 'paused', 'null', '67e493f141d92ca5e7df06e239ff1d40', 3683871996818127286, 0, 3683871997303660982, 0, '{"revision":0,"to":null}', 1798765623482, 0, '{"kind":"key","id":"rzkvmv0n93ps","name":"hongyan merchant add"}', 0, 1798765623419, '{}', '9b6052e8b39ffd2f23de79fdc5e70ac3', 1798765623444, 0, 0);
INSERT INTO campaign_counters VALUES ('campaigns:rzkvmv0n5rm8', 5);
INSERT INTO campaign_counters VALUES ('new-campaigns:rzkvmv0n5rm8', 1);
INSERT INTO campaign_readable_from VALUES (1);
COMMIT;
