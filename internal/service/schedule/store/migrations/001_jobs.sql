-- Readable from version 1.

-- Whatever changes a job or its runs first locks its row here. Times are on the database's clock.
CREATE TABLE jobs (
  id           BIGINT       NOT NULL PRIMARY KEY,
  merchant_id  BIGINT       NOT NULL, -- 0 for the platform's own.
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
  asked_in     VARCHAR(32)  NOT NULL, -- The trace of that request.
  due_at       BIGINT       NOT NULL, -- When a node must next look at it. It follows from the other columns.
  run_id       BIGINT       NOT NULL,
  last_run_id  BIGINT       NOT NULL,
  lease        BIGINT       NOT NULL,
  busy_until   BIGINT       NOT NULL,
  failed_at    BIGINT       NOT NULL,
  failure      TEXT         NOT NULL,
  late_at      BIGINT       NOT NULL,
  late_cause   VARCHAR(16)  NOT NULL,
  created_at   BIGINT       NOT NULL
);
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
);
CREATE UNIQUE INDEX job_runs_by_firing ON job_runs (job_id, fire_at);

-- Each node has a row of its own, so that one that freezes while it writes holds up no other.
CREATE TABLE schedule_heartbeats (
  node    VARCHAR(255) NOT NULL PRIMARY KEY,
  seen_at BIGINT       NOT NULL
);

-- Nothing fires while there is a row here.
CREATE TABLE schedule_holds (
  since BIGINT NOT NULL PRIMARY KEY
);

-- Every addition of a job by a merchant's user first locks its row here, so that the limit holds.
CREATE TABLE schedule_locks (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  changes     BIGINT NOT NULL
);

-- The operator's amendments to the built-in calendar.
CREATE TABLE holidays (
  day_number BIGINT       NOT NULL PRIMARY KEY,
  working    BOOLEAN      NOT NULL,
  name       VARCHAR(100) NOT NULL
);

-- Which search indices mirror the runs. With no row, none do. These three tables are infra/mirror's.
CREATE TABLE schedule_index (
  id         BIGINT NOT NULL PRIMARY KEY,
  generation BIGINT NOT NULL,
  marked_to  BIGINT NOT NULL
);

CREATE TABLE schedule_index_months (
  generation BIGINT     NOT NULL,
  month      VARCHAR(7) NOT NULL,
  PRIMARY KEY (generation, month)
);

-- The indexer's outbox: what has changed in each block since it was indexed.
CREATE TABLE schedule_index_marks (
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
CREATE INDEX schedule_index_marks_by_due ON schedule_index_marks (due_at);
CREATE INDEX schedule_index_marks_by_owner ON schedule_index_marks (owner_id, due_at);
