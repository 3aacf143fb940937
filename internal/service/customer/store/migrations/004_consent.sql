-- Readable from version 4.

-- consent_status is given, refused or empty, and leaves the blacklist aside. consent_id is the newest row in consents.
ALTER TABLE customers ADD COLUMN consent_status VARCHAR(16) NOT NULL DEFAULT '';
ALTER TABLE customers ADD COLUMN consent_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE customers ADD COLUMN opted_out BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE archived_customers ADD COLUMN consent_status VARCHAR(16) NOT NULL DEFAULT '';
ALTER TABLE archived_customers ADD COLUMN consent_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE archived_customers ADD COLUMN opted_out BOOLEAN NOT NULL DEFAULT FALSE;

-- Each customer's history. Rows are only added, until the customer is erased.
CREATE TABLE consents (
  merchant_id BIGINT       NOT NULL,
  phone       VARCHAR(20)  NOT NULL,
  id          BIGINT       NOT NULL,
  kind        VARCHAR(16)  NOT NULL,
  status      VARCHAR(16)  NOT NULL,
  source      VARCHAR(200) NOT NULL,
  stated_at   BIGINT       NOT NULL, -- 0 if no time was supplied.
  recorded_at BIGINT       NOT NULL,
  implied     BOOLEAN      NOT NULL, -- A file gave a source or a time, and no yes.
  PRIMARY KEY (merchant_id, phone, id)
);

-- The merchants whose customers have yet to be gone through for the refusals in their attributes and on the blacklist.
CREATE TABLE consent_upgrades (
  merchant_id BIGINT      NOT NULL PRIMARY KEY,
  up_to       VARCHAR(20) NOT NULL -- The last phone that has been done.
);

-- A consent that is dated at its customer's creation was given no time, and if it is from import or api, no source either.
UPDATE customers SET consent_source = '' WHERE consent_at = created_at AND consent_source IN ('import', 'api');
UPDATE customers SET consent_at = 0 WHERE consent_at = created_at;
UPDATE customers SET consent_status = 'given', consent_id = id WHERE consent_source <> '' OR consent_at <> 0;
UPDATE archived_customers SET consent_source = '' WHERE consent_at = created_at AND consent_source IN ('import', 'api');
UPDATE archived_customers SET consent_at = 0 WHERE consent_at = created_at;
UPDATE archived_customers SET consent_status = 'given', consent_id = id WHERE consent_source <> '' OR consent_at <> 0;
UPDATE imports SET options = REPLACE(options, '"consent":{"source":"import",', '"consent":{"source":"",');

REPLACE INTO consents SELECT merchant_id, phone, id, 'consent', 'given', consent_source, consent_at, updated_at, FALSE
  FROM customers WHERE consent_status = 'given';
REPLACE INTO consents SELECT merchant_id, phone, id, 'consent', 'given', consent_source, consent_at, updated_at, FALSE
  FROM archived_customers WHERE consent_status = 'given';
REPLACE INTO consent_upgrades SELECT merchant_id, '' FROM customer_versions;
