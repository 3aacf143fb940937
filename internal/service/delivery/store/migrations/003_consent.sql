-- Readable from version 3.

-- What the customer service has said of each number. One whose consent is unrecorded has no row.
CREATE TABLE consent_statuses (
  merchant_id BIGINT       NOT NULL,
  phone       VARCHAR(254) NOT NULL,
  status      VARCHAR(16)  NOT NULL,
  revision    BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, phone)
);

-- The refusals of erased customers, until their numbers are customers' again.
CREATE TABLE erased_refusals (
  merchant_id BIGINT        NOT NULL,
  digest      VARBINARY(32) NOT NULL,
  customer_id BIGINT        NOT NULL,
  stated_at   BIGINT        NOT NULL, -- 0 if no time was supplied.
  recorded_at BIGINT        NOT NULL,
  PRIMARY KEY (merchant_id, digest)
);

-- The replies that may be refusals, until a person has settled them.
CREATE TABLE unclear_replies (
  merchant_id BIGINT       NOT NULL,
  phone       VARCHAR(254) NOT NULL,
  reply_id    BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, phone, reply_id)
);

-- When a message's last receipt came, or below zero. The default takes as many bytes as a time, so that on SQLite a receipt
-- does not make the row longer and split its page.
ALTER TABLE messages ADD COLUMN receipt_at BIGINT NOT NULL DEFAULT -1000000000000;
ALTER TABLE archived_messages ADD COLUMN receipt_at BIGINT NOT NULL DEFAULT 0;

-- In an installation that has been used, marketing waits until the refusals that are stored already have taken effect.
REPLACE INTO holds SELECT DISTINCT 0, 'consent', 0 FROM accounts;
