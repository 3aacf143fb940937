-- Readable from version 1.

-- The latest change that may let a merchant's waiting batches go on. Nodes poll the recent rows, and wake those batches.
CREATE TABLE wakeups (
  merchant_id BIGINT NOT NULL PRIMARY KEY, -- 0 for all merchants.
  change_id   BIGINT NOT NULL
);
CREATE INDEX wakeups_by_change ON wakeups (change_id);
