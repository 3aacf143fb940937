-- Readable from version 1.

-- What people said of their imports, for later files with the same headers and for mended rejects.
CREATE TABLE receivable_import_answers (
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

-- Tells the customer service of the last encoding beside Unicode that each merchant named here, for its file encoding.
REPLACE INTO receivable_outbox (id, topic, payload, trace_id, due_at)
SELECT id, 'encoding.named', JSON_OBJECT('merchant', merchant_id, 'encoding', options ->> '$.reading.Encoding'), '', 0
FROM receivable_imports WHERE id IN (
  SELECT MAX(id) FROM (
    SELECT merchant_id, id, LOWER(options ->> '$.reading.Encoding') AS encoding FROM receivable_imports
      WHERE state = 'done' AND options ->> '$.dry_run' IS NULL
  ) named
  WHERE encoding <> '' AND encoding NOT LIKE '%utf%' AND encoding NOT LIKE '%unicode%' AND encoding NOT LIKE '%ucs%'
  GROUP BY merchant_id
);
