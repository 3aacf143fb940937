-- Readable from version 1.

-- What people said of their imports, for later files with the same headers and for mended rejects.
CREATE TABLE customer_import_answers (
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

-- Empty for the encoding of the merchant's region. One that has named another, in an import or a mapping, starts from that.
ALTER TABLE merchants ADD COLUMN file_encoding VARCHAR(40) NOT NULL DEFAULT '';
UPDATE merchants SET file_encoding = COALESCE((
  SELECT encoding FROM (
    SELECT merchant_id, id, LOWER(TRIM(options ->> '$.encoding')) AS encoding FROM imports
      WHERE state = 'done' AND options ->> '$.dry_run' IS NULL
    UNION ALL
    SELECT merchant_id, id, LOWER(TRIM(reading ->> '$.encoding')) FROM import_mappings
  ) named
  WHERE named.merchant_id = merchants.id AND encoding NOT LIKE '%utf%' AND encoding NOT LIKE '%unicode%' AND encoding NOT LIKE '%ucs%'
  ORDER BY named.id DESC LIMIT 1
), '');
