-- Readable from version 1.

CREATE TABLE imports (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  kind        VARCHAR(32)  NOT NULL,
  state       VARCHAR(16)  NOT NULL,
  filename    VARCHAR(255) NOT NULL,
  upload_id   BIGINT       NOT NULL,
  size        BIGINT       NOT NULL,
  options     MEDIUMTEXT   NOT NULL,
  layout      MEDIUMTEXT   NOT NULL,
  progress    TEXT         NOT NULL,
  rows_read   BIGINT       NOT NULL,
  failure     MEDIUMTEXT   NOT NULL,
  claims      INT          NOT NULL, -- Raised by each worker that takes the job, which shuts out the one before.
  setbacks    INT          NOT NULL,
  lease_until BIGINT       NOT NULL,
  created_at  BIGINT       NOT NULL,
  finished_at BIGINT       NOT NULL,
  trace_id    VARCHAR(32)  NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE INDEX imports_by_state ON imports (state, merchant_id, id);

-- Rows that only the database could refuse, kept until the job ends so that its rejects are whole after a restart.
CREATE TABLE import_refusals (
  merchant_id BIGINT      NOT NULL,
  import_id   BIGINT      NOT NULL,
  phone       VARCHAR(20) NOT NULL,
  reason      TEXT        NOT NULL,
  PRIMARY KEY (merchant_id, import_id, phone)
);

CREATE TABLE import_mappings (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  name        VARCHAR(100) NOT NULL,
  name_key    VARCHAR(100) NOT NULL, -- The name in lower case.
  kind        VARCHAR(32)  NOT NULL,
  reading     MEDIUMTEXT   NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE UNIQUE INDEX import_mappings_by_name ON import_mappings (merchant_id, name_key);
