-- Readable from version 1.

-- Dates count days from 1970-01-01. One that is not given is 0, and one that has not come is 999999.

-- Every change to a merchant's books first locks its row here.
CREATE TABLE receivable_merchants (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  revision    BIGINT NOT NULL,
  changed_at  BIGINT NOT NULL
);

-- How fresh each book is.
CREATE TABLE receivable_books (
  merchant_id BIGINT       NOT NULL,
  book        VARCHAR(100) NOT NULL,
  as_of       BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, book)
);

CREATE TABLE staff (
  merchant_id     BIGINT       NOT NULL,
  id              BIGINT       NOT NULL,
  code_key        VARCHAR(64)  NOT NULL,
  code            VARCHAR(64)  NOT NULL,
  name            VARCHAR(100) NOT NULL,
  role            VARCHAR(64)  NOT NULL,
  supervisor_code VARCHAR(64)  NOT NULL,
  addresses       TEXT         NOT NULL,
  has_left        BOOLEAN      NOT NULL,
  successor_code  VARCHAR(64)  NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE UNIQUE INDEX staff_by_code ON staff (merchant_id, code_key);

-- What a leaver's hand-over changed, for the way back: a debtor's owner, or a person's supervisor.
CREATE TABLE staff_hand_overs (
  merchant_id BIGINT       NOT NULL,
  leaver_id   BIGINT       NOT NULL,
  moved_id    BIGINT       NOT NULL,
  moved_from  VARCHAR(100) NOT NULL,
  moved_to    VARCHAR(100) NOT NULL,
  PRIMARY KEY (merchant_id, leaver_id, moved_id)
);

CREATE TABLE debtors (
  merchant_id  BIGINT       NOT NULL,
  id           BIGINT       NOT NULL,
  name_key     VARCHAR(200) NOT NULL,
  name         VARCHAR(200) NOT NULL,
  owner        VARCHAR(100) NOT NULL,
  terms        VARCHAR(64)  NOT NULL,
  do_not_chase BOOLEAN      NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE UNIQUE INDEX debtors_by_name ON debtors (merchant_id, name_key);

CREATE TABLE receivables (
  merchant_id  BIGINT       NOT NULL,
  id           BIGINT       NOT NULL,
  book         VARCHAR(100) NOT NULL,
  number       VARCHAR(100) NOT NULL,
  instalment   VARCHAR(32)  NOT NULL,
  debtor_id    BIGINT       NOT NULL,
  owner        VARCHAR(100) NOT NULL,
  currency     VARCHAR(3)   NOT NULL,
  amount       BIGINT       NOT NULL, -- Below zero for a credit note.
  invoiced_on  BIGINT       NOT NULL,
  due_on       BIGINT       NOT NULL,
  disputed     BOOLEAN      NOT NULL,
  paid         BIGINT       NOT NULL,
  last_paid_on BIGINT       NOT NULL,
  closed_on    BIGINT       NOT NULL,
  settled_on   BIGINT       NOT NULL,
  vanished     BOOLEAN      NOT NULL,
  revision     BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, id)
);
CREATE UNIQUE INDEX receivables_by_number ON receivables (merchant_id, book, number, instalment);
CREATE INDEX receivables_by_date ON receivables (merchant_id, settled_on, due_on);
CREATE INDEX receivables_by_debtor ON receivables (merchant_id, debtor_id, settled_on);

CREATE TABLE receivable_payments (
  merchant_id   BIGINT  NOT NULL,
  receivable_id BIGINT  NOT NULL,
  id            BIGINT  NOT NULL,
  paid_on       BIGINT  NOT NULL,
  amount        BIGINT  NOT NULL,
  imported      BOOLEAN NOT NULL,
  reference     VARCHAR(100) NOT NULL DEFAULT '',
  PRIMARY KEY (merchant_id, receivable_id, id)
);

CREATE TABLE receivable_imports (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  kind        VARCHAR(32)  NOT NULL,
  state       VARCHAR(16)  NOT NULL,
  turn        BIGINT       NOT NULL, -- Its ID, but 0 from its first claim until it ends, which one of a merchant's can have.
  writing     BOOLEAN      NOT NULL, -- Set once nothing can refuse the file any more.
  book        VARCHAR(100) NOT NULL,
  dated       BIGINT       NOT NULL, -- The date of a snapshot, or the as_of of another file.
  filename    VARCHAR(255) NOT NULL,
  upload_id   BIGINT       NOT NULL,
  size        BIGINT       NOT NULL,
  options     MEDIUMTEXT   NOT NULL,
  layout      MEDIUMTEXT   NOT NULL,
  progress    MEDIUMTEXT   NOT NULL,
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
CREATE UNIQUE INDEX receivable_imports_by_turn ON receivable_imports (merchant_id, turn);
CREATE INDEX receivable_imports_by_state ON receivable_imports (state, merchant_id);
