-- Readable from version 1.

-- Every change to a live setting is a row, and the newest row of each name is in force.
CREATE TABLE setting_changes (
  name  VARCHAR(64) NOT NULL,
  id    BIGINT      NOT NULL,
  value TEXT        NOT NULL, -- Empty for a return to the default.
  PRIMARY KEY (name, id)
);
