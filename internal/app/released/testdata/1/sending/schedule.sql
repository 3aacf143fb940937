BEGIN;
CREATE TABLE schedule_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
CREATE TABLE jobs (
  id           BIGINT       NOT NULL PRIMARY KEY,
  merchant_id  BIGINT       NOT NULL, 
  kind         VARCHAR(64)  NOT NULL,
  job_key      VARCHAR(255) NOT NULL,
  name         VARCHAR(255) NOT NULL,
  argument     TEXT         NOT NULL,
  once_at      BIGINT       NOT NULL,
  every_ns     BIGINT       NOT NULL,
  cron         VARCHAR(255) NOT NULL,
  zone         VARCHAR(64)  NOT NULL,
  working_days BOOLEAN      NOT NULL,
  misfire      VARCHAR(16)  NOT NULL,
  timed_at     BIGINT       NOT NULL,
  paused       BOOLEAN      NOT NULL,
  removed      BOOLEAN      NOT NULL,
  next_at      BIGINT       NOT NULL,
  asked_at     BIGINT       NOT NULL,
  asked_in     VARCHAR(32)  NOT NULL, 
  due_at       BIGINT       NOT NULL, 
  run_id       BIGINT       NOT NULL,
  last_run_id  BIGINT       NOT NULL,
  lease        BIGINT       NOT NULL,
  busy_until   BIGINT       NOT NULL,
  failed_at    BIGINT       NOT NULL,
  failure      TEXT         NOT NULL,
  late_at      BIGINT       NOT NULL,
  late_cause   VARCHAR(16)  NOT NULL,
  created_at   BIGINT       NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX jobs_by_ref ON jobs (merchant_id, kind, job_key);
CREATE INDEX jobs_to_claim ON jobs (kind, due_at);
CREATE INDEX jobs_by_due ON jobs (due_at, kind);
CREATE TABLE job_runs (
  id          BIGINT       NOT NULL PRIMARY KEY,
  job_id      BIGINT       NOT NULL,
  fire_at     BIGINT       NOT NULL,
  by_hand     BOOLEAN      NOT NULL,
  state       VARCHAR(16)  NOT NULL,
  node        VARCHAR(255) NOT NULL,
  failures    BIGINT       NOT NULL,
  takeovers   BIGINT       NOT NULL,
  page_cursor TEXT         NOT NULL,
  started_at  BIGINT       NOT NULL,
  ended_at    BIGINT       NOT NULL,
  duration_ns BIGINT       NOT NULL,
  problem     TEXT         NOT NULL,
  trace_id    VARCHAR(32)  NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX job_runs_by_firing ON job_runs (job_id, fire_at);
CREATE TABLE schedule_heartbeats (
  node    VARCHAR(255) NOT NULL PRIMARY KEY,
  seen_at BIGINT       NOT NULL
) WITHOUT ROWID;
CREATE TABLE schedule_holds (
  since BIGINT NOT NULL PRIMARY KEY
) WITHOUT ROWID;
CREATE TABLE schedule_locks (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  changes     BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE holidays (
  day_number BIGINT       NOT NULL PRIMARY KEY,
  working    BOOLEAN      NOT NULL,
  name       VARCHAR(100) NOT NULL
) WITHOUT ROWID;
CREATE TABLE schedule_index (
  id         BIGINT NOT NULL PRIMARY KEY,
  generation BIGINT NOT NULL,
  marked_to  BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE schedule_index_months (
  generation BIGINT     NOT NULL,
  month      VARCHAR(7) NOT NULL,
  PRIMARY KEY (generation, month)
) WITHOUT ROWID;
CREATE TABLE schedule_index_marks (
  group_id  BIGINT NOT NULL,
  block     BIGINT NOT NULL,
  owner_id  BIGINT NOT NULL,
  version   BIGINT NOT NULL,
  first_row BIGINT NOT NULL,
  last_row  BIGINT NOT NULL,
  due_at    BIGINT NOT NULL, 
  out_until BIGINT NOT NULL,
  PRIMARY KEY (group_id, block)
) WITHOUT ROWID;
CREATE INDEX schedule_index_marks_by_due ON schedule_index_marks (due_at);
CREATE INDEX schedule_index_marks_by_owner ON schedule_index_marks (owner_id, due_at);
CREATE TABLE schedule_readable_from (version BIGINT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO schedule_migrations VALUES (1, 0, 1, '2027-01-01 01:07:02');
INSERT INTO schedule_migrations VALUES (2, 1, 1, '2027-01-01 01:07:02');
INSERT INTO jobs VALUES (3683871995436274102, 0, 'receivables.compensate', '', '', '{}', 0, 120000000000, '', 'Asia/Shanghai', 0, 'run_once', 1798765622771, 0, 0, 1798765742771, 0, '', 1798765742771, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622771);
INSERT INTO jobs VALUES (3683871995446231478, 0, 'receivables.forget', '', '', '{}', 0, 0, '40 3 * * *', 'Asia/Shanghai', 0, 'run_once', 1798765622776, 0, 0, 1798832400000, 0, '', 1798832400000, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622776);
INSERT INTO jobs VALUES (3683871995450788278, 0, 'data.backup', '', '', '{}', 0, 0, '0 2 * * *', 'Asia/Shanghai', 0, 'run_once', 1798765622778, 1, 0, 0, 0, '', 9223372036854775807, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622778);
INSERT INTO jobs VALUES (3683871995459664310, 0, 'runs.prune', '', '', '{}', 0, 0, '40 4 * * *', 'Asia/Shanghai', 0, 'run_once', 1798765622783, 0, 0, 1798836000000, 0, '', 1798836000000, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622783);
INSERT INTO jobs VALUES (3683871995463156150, 0, 'messages.archive', '', '', '{}', 0, 0, '30 3 * * *', 'Asia/Shanghai', 0, 'run_once', 1798765622784, 0, 0, 1798831800000, 0, '', 1798831800000, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622784);
INSERT INTO jobs VALUES (3683871995465580982, 0, 'messages.retention', '', '', '{}', 0, 0, '0 5 * * *', 'Asia/Shanghai', 0, 'run_once', 1798765622785, 0, 0, 1798837200000, 0, '', 1798837200000, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622785);
INSERT INTO jobs VALUES (3683871995467899318, 0, 'segments.count', '', '', '{}', 0, 3600000000000, '', 'Asia/Shanghai', 0, 'run_once', 1798765622787, 0, 0, 1798769222787, 0, '', 1798769222787, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622787);
INSERT INTO jobs VALUES (3683871995478778294, 0, 'cache.refresh', '', '', '{}', 0, 600000000000, '', 'Asia/Shanghai', 0, 'run_once', 1798765622792, 0, 0, 1798766222792, 0, '', 1798766222792, 0, 0, 0, 0, 0, 'null', 0, '', 1798765622792);
INSERT INTO schedule_heartbeats VALUES ('vm:1457', 1798765622851);
INSERT INTO schedule_readable_from VALUES (1);
COMMIT;
