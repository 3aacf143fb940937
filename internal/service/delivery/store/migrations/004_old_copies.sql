-- Readable from version 1.

-- One row: when a node last served this ledger, and on SQLite the file that marks its folder. 0 and '' say nothing.
CREATE TABLE ledger_heartbeat (
  id       BIGINT       NOT NULL PRIMARY KEY,
  seen_at  BIGINT       NOT NULL,
  marker   VARCHAR(200) NOT NULL,
  upgraded BOOLEAN      NOT NULL -- Until the first beat, which must judge the data by what an earlier release left.
);
REPLACE INTO ledger_heartbeat VALUES (1, 0, '', TRUE);

-- It has a row while the data may be an old copy, and no person has decided about its unfinished work.
CREATE TABLE old_copy_hold (
  id           BIGINT      NOT NULL PRIMARY KEY, -- What was made before this ID is held.
  cause        VARCHAR(16) NOT NULL,
  since        BIGINT      NOT NULL,
  last_used_at BIGINT      NOT NULL
);

CREATE TABLE held_batches (
  batch_id BIGINT NOT NULL PRIMARY KEY
);
