-- Readable from version 2.

-- The keys of the secret settings, wrapped by the secret key.
CREATE TABLE ops_keys (
  name    VARCHAR(16)    NOT NULL PRIMARY KEY,
  wrapped VARBINARY(128) NOT NULL
);
