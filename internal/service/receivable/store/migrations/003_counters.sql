-- Readable from version 1.

CREATE TABLE receivable_counters (
  name    VARCHAR(64) NOT NULL PRIMARY KEY,
  changes BIGINT      NOT NULL
);
