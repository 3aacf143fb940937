-- Readable from version 1.

CREATE TABLE chase_policies (
  merchant_id      BIGINT  NOT NULL PRIMARY KEY, -- Whoever enters digests first locks this row.
  policy           TEXT    NOT NULL,
  scans_on         BOOLEAN NOT NULL,
  scanned_revision BIGINT  NOT NULL  -- Changes up to this one have been given to a scan.
);

CREATE TABLE scans (
  merchant_id    BIGINT      NOT NULL,
  id             BIGINT      NOT NULL,
  business_date  BIGINT      NOT NULL,
  cause          VARCHAR(16) NOT NULL,
  after_revision BIGINT      NOT NULL, -- It looks only at receivables that changed after this one.
  digests        BIGINT      NOT NULL,
  items          BIGINT      NOT NULL,
  created_at     BIGINT      NOT NULL,
  due_at         BIGINT      NOT NULL, -- When any node may take it up. 0 once it is done.
  trace_id       VARCHAR(32) NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE INDEX scans_by_due ON scans (due_at);

CREATE TABLE digests (
  merchant_id   BIGINT      NOT NULL,
  id            BIGINT      NOT NULL,
  person_id     BIGINT      NOT NULL, -- 0 if the merchant has no staff.
  business_date BIGINT      NOT NULL,
  type          VARCHAR(16) NOT NULL,
  data_as_of    BIGINT      NOT NULL,
  revision      BIGINT      NOT NULL, -- Of the books, when the scan read them.
  created_at    BIGINT      NOT NULL,
  trace_id      VARCHAR(32) NOT NULL,
  state         VARCHAR(16) NOT NULL,
  reason        VARCHAR(32) NOT NULL,
  tries         BIGINT      NOT NULL,
  items         BIGINT      NOT NULL, -- This and totals are what was last put into the ledger.
  totals        TEXT        NOT NULL,
  seen_revision BIGINT      NOT NULL, -- Of the books, when they were last found to agree with that.
  batch_id      BIGINT      NOT NULL,
  seq           BIGINT      NOT NULL,
  channel_id    BIGINT      NOT NULL,
  announced     BOOLEAN     NOT NULL,
  retry_at      BIGINT      NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE INDEX digests_by_state ON digests (state, merchant_id, id);
CREATE INDEX digests_by_person ON digests (merchant_id, person_id, business_date);

-- The key is the promise: a receivable enters one digest per person per business date.
CREATE TABLE digest_items (
  merchant_id   BIGINT     NOT NULL,
  business_date BIGINT     NOT NULL,
  person_id     BIGINT     NOT NULL,
  receivable_id BIGINT     NOT NULL,
  digest_id     BIGINT     NOT NULL,
  open_amount   BIGINT     NOT NULL,
  risk          VARCHAR(8) NOT NULL,
  usual_late    BIGINT,              -- NULL for a debtor with too short a history.
  PRIMARY KEY (merchant_id, business_date, person_id, receivable_id)
);
CREATE INDEX digest_items_by_receivable ON digest_items (merchant_id, receivable_id);

-- Where a receivable stands on the ladder.
CREATE TABLE chases (
  merchant_id   BIGINT NOT NULL,
  receivable_id BIGINT NOT NULL,
  rung          BIGINT NOT NULL,
  since_on      BIGINT NOT NULL, -- The business date of its first reminder, last move or last escalation.
  recorded_on   BIGINT NOT NULL, -- The day on which that really happened, which a scan by hand may not share.
  promised_on   BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, receivable_id)
);

CREATE TABLE chase_actions (
  merchant_id   BIGINT        NOT NULL,
  receivable_id BIGINT        NOT NULL,
  id            BIGINT        NOT NULL,
  action        VARCHAR(16)   NOT NULL,
  actor         VARCHAR(200)  NOT NULL,
  note          VARCHAR(1000) NOT NULL,
  promised_on   BIGINT        NOT NULL,
  made_on       BIGINT        NOT NULL,
  PRIMARY KEY (merchant_id, receivable_id, id)
);

CREATE TABLE receivable_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
);
