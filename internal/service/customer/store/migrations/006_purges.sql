-- Readable from version 1.

-- An erasure that the services have confirmed keeps its number until the files have been searched for it. Confirmed
-- is an ID made at that confirmation.
ALTER TABLE erasures ADD COLUMN event_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE erasures ADD COLUMN confirmed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE erasures ADD COLUMN phone VARCHAR(20) NOT NULL DEFAULT '';
CREATE INDEX erasures_by_end ON erasures (done_at);

-- One row, which names the node that is purging.
CREATE TABLE purge_lease (
  id      BIGINT NOT NULL PRIMARY KEY,
  holder  BIGINT NOT NULL,
  ends_at BIGINT NOT NULL
);
REPLACE INTO purge_lease VALUES (1, 0, 0);
