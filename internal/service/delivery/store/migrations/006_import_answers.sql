-- Readable from version 1.

-- What people said of their imports, for later files with the same headers and for mended rejects.
CREATE TABLE delivery_import_answers (
  merchant_id BIGINT       NOT NULL,
  kind        VARCHAR(32)  NOT NULL,
  import_id   BIGINT       NOT NULL,
  filename    VARCHAR(255) NOT NULL,
  headers     VARCHAR(64)  NOT NULL,
  mended      BOOLEAN      NOT NULL,
  rejected    BIGINT       NOT NULL,
  said        MEDIUMTEXT   NOT NULL,
  own         MEDIUMTEXT   NOT NULL,
  PRIMARY KEY (merchant_id, kind, import_id)
);
