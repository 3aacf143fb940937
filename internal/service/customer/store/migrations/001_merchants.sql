-- Readable from version 1.

CREATE TABLE merchants (
  id           BIGINT        NOT NULL PRIMARY KEY,
  name         VARCHAR(200)  NOT NULL,
  timezone     VARCHAR(64)   NOT NULL,
  region       VARCHAR(2)    NOT NULL,
  currency     VARCHAR(3)    NOT NULL,
  contact      VARCHAR(200)  NOT NULL,
  purpose      VARCHAR(1000) NOT NULL,
  state        VARCHAR(16)   NOT NULL,
  state_reason VARCHAR(500)  NOT NULL,
  created_at   BIGINT        NOT NULL
);

CREATE TABLE api_keys (
  id          BIGINT        NOT NULL PRIMARY KEY,
  merchant_id BIGINT        NOT NULL,
  digest      VARBINARY(32) NOT NULL, -- SHA-256 of the key, which is never stored.
  name        VARCHAR(200)  NOT NULL,
  hint        VARCHAR(16)   NOT NULL,
  scopes      TEXT          NOT NULL,
  created_by  BIGINT        NOT NULL, -- A user, or 0 for the command line.
  created_at  BIGINT        NOT NULL,
  revoked_at  BIGINT        NOT NULL
);
CREATE UNIQUE INDEX api_keys_by_digest ON api_keys (digest);
CREATE INDEX api_keys_by_merchant ON api_keys (merchant_id, id);

CREATE TABLE users (
  id            BIGINT       NOT NULL PRIMARY KEY,
  merchant_id   BIGINT       NOT NULL, -- 0 for the platform's administrators.
  username      VARCHAR(100) NOT NULL, -- In lower case.
  name          VARCHAR(100) NOT NULL,
  role          VARCHAR(16)  NOT NULL,
  password_hash VARCHAR(200) NOT NULL, -- argon2id with its parameters, or empty for no password.
  created_at    BIGINT       NOT NULL,
  signed_in_at  BIGINT       NOT NULL
);
CREATE UNIQUE INDEX users_by_username ON users (username);
CREATE INDEX users_by_merchant ON users (merchant_id, id);

-- A login's token is good only while its row is here.
CREATE TABLE logins (
  id         BIGINT      NOT NULL PRIMARY KEY,
  user_id    BIGINT      NOT NULL,
  csrf_token VARCHAR(64) NOT NULL,
  expires_at BIGINT      NOT NULL
);
CREATE INDEX logins_by_user ON logins (user_id);

-- Links that work once: to become a user, to set a password, or to sign in.
CREATE TABLE links (
  id          BIGINT        NOT NULL PRIMARY KEY,
  digest      VARBINARY(32) NOT NULL,
  purpose     VARCHAR(16)   NOT NULL,
  merchant_id BIGINT        NOT NULL,
  user_id     BIGINT        NOT NULL,
  role        VARCHAR(16)   NOT NULL,
  note        VARCHAR(200)  NOT NULL,
  created_by  BIGINT        NOT NULL,
  created_at  BIGINT        NOT NULL,
  expires_at  BIGINT        NOT NULL
);
CREATE UNIQUE INDEX links_by_digest ON links (digest);

-- Recent tries at a password or an application, by username or address.
CREATE TABLE throttles (
  digest  VARBINARY(32) NOT NULL PRIMARY KEY,
  tries   BIGINT        NOT NULL,
  ends_at BIGINT        NOT NULL
);

CREATE TABLE audit_entries (
  merchant_id BIGINT       NOT NULL, -- 0 for the platform.
  id          BIGINT       NOT NULL,
  at          BIGINT       NOT NULL,
  actor_kind  VARCHAR(16)  NOT NULL,
  actor_id    BIGINT       NOT NULL,
  actor_name  VARCHAR(200) NOT NULL,
  action      VARCHAR(64)  NOT NULL,
  target_id   VARCHAR(64)  NOT NULL,
  target_name VARCHAR(255) NOT NULL,
  details     TEXT         NOT NULL,
  address     VARCHAR(64)  NOT NULL,
  trace_id    VARCHAR(32)  NOT NULL,
  PRIMARY KEY (merchant_id, id)
);

-- How often the rows that are cached have changed.
CREATE TABLE customer_counters (
  name    VARCHAR(64) NOT NULL PRIMARY KEY,
  changes BIGINT      NOT NULL
);

CREATE TABLE customer_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
);
