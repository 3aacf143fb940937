-- Readable from version 1.

-- The customer whom an asset was uploaded for, and with whom it is erased. 0 for the library's.
ALTER TABLE assets ADD COLUMN owner_id BIGINT NOT NULL DEFAULT 0;
-- What one holder alone has was attached on the promise that it would be erased with them.
UPDATE assets SET owner_id = (SELECT MIN(holder_id) FROM asset_attachments WHERE asset_id = assets.id)
  WHERE (SELECT COUNT(*) FROM asset_attachments WHERE asset_id = assets.id) = 1;

-- One row: when the last backup was made, by the job or by the command.
CREATE TABLE last_backup (
  id      BIGINT NOT NULL PRIMARY KEY,
  made_at BIGINT NOT NULL
);

CREATE TABLE ops_counters (
  name    VARCHAR(64) NOT NULL PRIMARY KEY,
  changes BIGINT      NOT NULL
);
