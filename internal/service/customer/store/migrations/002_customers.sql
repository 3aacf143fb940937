-- Readable from version 1.

CREATE TABLE customers (
  merchant_id    BIGINT       NOT NULL,
  phone          VARCHAR(20)  NOT NULL,
  id             BIGINT       NOT NULL,
  name           VARCHAR(200) NOT NULL,
  attributes     TEXT         NOT NULL, -- Values by their attribute's slot, with U+001F between them.
  tags           TEXT         NOT NULL, -- Names, with U+001F between them.
  consent_source VARCHAR(200) NOT NULL,
  consent_at     BIGINT       NOT NULL,
  created_at     BIGINT       NOT NULL,
  updated_at     BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, phone)
);
-- IDs grow with time, so an import only appends to this index. Were the merchant first in it, MySQL would also take it
-- for pages by phone, and sort all of the merchant's rows for each.
CREATE INDEX customers_by_id ON customers (id, merchant_id);

-- Customers who were inactive for long. A number is in this table or in customers, never in both.
CREATE TABLE archived_customers (
  merchant_id    BIGINT       NOT NULL,
  phone          VARCHAR(20)  NOT NULL,
  id             BIGINT       NOT NULL,
  name           VARCHAR(200) NOT NULL,
  attributes     TEXT         NOT NULL,
  tags           TEXT         NOT NULL,
  consent_source VARCHAR(200) NOT NULL,
  consent_at     BIGINT       NOT NULL,
  created_at     BIGINT       NOT NULL,
  updated_at     BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, phone)
);
CREATE INDEX archived_customers_by_id ON archived_customers (id, merchant_id);

CREATE TABLE archive_settings (
  merchant_id   BIGINT NOT NULL PRIMARY KEY,
  inactive_days BIGINT NOT NULL -- 0 if no customer is to be archived.
);

CREATE TABLE attributes (
  merchant_id BIGINT       NOT NULL,
  slot        INT          NOT NULL,
  id          BIGINT       NOT NULL,
  name        VARCHAR(100) NOT NULL,
  type        VARCHAR(16)  NOT NULL,
  PRIMARY KEY (merchant_id, slot)
);

-- The slots of deleted attributes, until every customer's value in them is gone.
CREATE TABLE attribute_wipes (
  merchant_id BIGINT      NOT NULL,
  slot        INT         NOT NULL,
  up_to       VARCHAR(20) NOT NULL, -- The last phone that has been done.
  PRIMARY KEY (merchant_id, slot)
);

CREATE TABLE tags (
  merchant_id BIGINT       NOT NULL,
  name_key    VARCHAR(100) NOT NULL, -- The name in lower case.
  id          BIGINT       NOT NULL,
  name        VARCHAR(100) NOT NULL,
  members     BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, name_key)
);

-- An index of customers.tags, written in the same transactions.
CREATE TABLE tag_members (
  merchant_id BIGINT      NOT NULL,
  tag_id      BIGINT      NOT NULL,
  phone       VARCHAR(20) NOT NULL,
  PRIMARY KEY (merchant_id, tag_id, phone)
);

-- Every write to a merchant's customers first raises this counter, whose lock puts those writes in one order.
CREATE TABLE customer_versions (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  version     BIGINT NOT NULL
);

-- Which customers the latest versions made, changed or erased.
CREATE TABLE customer_changes (
  merchant_id BIGINT     NOT NULL,
  version     BIGINT     NOT NULL,
  customers   INT        NOT NULL,
  ids         MEDIUMBLOB NOT NULL, -- Varints, each the difference from the ID before.
  PRIMARY KEY (merchant_id, version)
);

CREATE TABLE erasures (
  merchant_id  BIGINT NOT NULL,
  customer_id  BIGINT NOT NULL,
  requested_at BIGINT NOT NULL,
  done_at      BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, customer_id)
);

CREATE TABLE segments (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  name        VARCHAR(200) NOT NULL,
  rule_text   TEXT         NOT NULL,
  revised_by  BIGINT       NOT NULL DEFAULT 0, -- The person who last changed the rule.
  revised_at  BIGINT       NOT NULL DEFAULT 0,
  members     BIGINT       NOT NULL DEFAULT 0,
  counted_at  BIGINT       NOT NULL DEFAULT 0, -- When members was counted, or 0 if it is not known.
  created_at  BIGINT       NOT NULL,
  updated_at  BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
