-- Readable from version 1.

CREATE TABLE merchants (
  id         BIGINT       NOT NULL PRIMARY KEY,
  name       VARCHAR(200) NOT NULL,
  timezone   VARCHAR(64)  NOT NULL,
  region     VARCHAR(2)   NOT NULL,
  currency   VARCHAR(3)   NOT NULL,
  created_at BIGINT       NOT NULL
);

CREATE TABLE api_keys (
  id          BIGINT        NOT NULL PRIMARY KEY,
  merchant_id BIGINT        NOT NULL,
  digest      VARBINARY(32) NOT NULL, -- SHA-256 of the key, which is never stored.
  created_at  BIGINT        NOT NULL
);
CREATE UNIQUE INDEX api_keys_by_digest ON api_keys (digest);

CREATE TABLE customer_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
);
