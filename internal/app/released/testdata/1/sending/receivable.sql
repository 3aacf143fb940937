BEGIN;
CREATE TABLE receivable_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
CREATE TABLE receivable_merchants (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  revision    BIGINT NOT NULL,
  changed_at  BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE receivable_books (
  merchant_id BIGINT       NOT NULL,
  book        VARCHAR(100) NOT NULL,
  as_of       BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, book)
) WITHOUT ROWID;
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
) WITHOUT ROWID;
CREATE UNIQUE INDEX staff_by_code ON staff (merchant_id, code_key);
CREATE TABLE staff_hand_overs (
  merchant_id BIGINT       NOT NULL,
  leaver_id   BIGINT       NOT NULL,
  moved_id    BIGINT       NOT NULL,
  moved_from  VARCHAR(100) NOT NULL,
  moved_to    VARCHAR(100) NOT NULL,
  PRIMARY KEY (merchant_id, leaver_id, moved_id)
) WITHOUT ROWID;
CREATE TABLE debtors (
  merchant_id  BIGINT       NOT NULL,
  id           BIGINT       NOT NULL,
  name_key     VARCHAR(200) NOT NULL,
  name         VARCHAR(200) NOT NULL,
  owner        VARCHAR(100) NOT NULL,
  terms        VARCHAR(64)  NOT NULL,
  do_not_chase BOOLEAN      NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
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
  amount       BIGINT       NOT NULL, 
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
) WITHOUT ROWID;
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
) WITHOUT ROWID;
CREATE TABLE receivable_imports (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  kind        VARCHAR(32)  NOT NULL,
  state       VARCHAR(16)  NOT NULL,
  turn        BIGINT       NOT NULL, 
  writing     BOOLEAN      NOT NULL, 
  book        VARCHAR(100) NOT NULL,
  dated       BIGINT       NOT NULL, 
  filename    VARCHAR(255) NOT NULL,
  upload_id   BIGINT       NOT NULL,
  size        BIGINT       NOT NULL,
  options     MEDIUMTEXT   NOT NULL,
  layout      MEDIUMTEXT   NOT NULL,
  progress    MEDIUMTEXT   NOT NULL,
  rows_read   BIGINT       NOT NULL,
  failure     MEDIUMTEXT   NOT NULL,
  claims      INT          NOT NULL, 
  setbacks    INT          NOT NULL,
  lease_until BIGINT       NOT NULL,
  created_at  BIGINT       NOT NULL,
  finished_at BIGINT       NOT NULL,
  trace_id    VARCHAR(32)  NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX receivable_imports_by_turn ON receivable_imports (merchant_id, turn);
CREATE INDEX receivable_imports_by_state ON receivable_imports (state, merchant_id);
CREATE TABLE receivable_readable_from (version BIGINT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE chase_policies (
  merchant_id      BIGINT  NOT NULL PRIMARY KEY, 
  policy           TEXT    NOT NULL,
  scans_on         BOOLEAN NOT NULL,
  scanned_revision BIGINT  NOT NULL  
) WITHOUT ROWID;
CREATE TABLE scans (
  merchant_id    BIGINT      NOT NULL,
  id             BIGINT      NOT NULL,
  business_date  BIGINT      NOT NULL,
  cause          VARCHAR(16) NOT NULL,
  after_revision BIGINT      NOT NULL, 
  digests        BIGINT      NOT NULL,
  items          BIGINT      NOT NULL,
  created_at     BIGINT      NOT NULL,
  due_at         BIGINT      NOT NULL, 
  trace_id       VARCHAR(32) NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE INDEX scans_by_due ON scans (due_at);
CREATE TABLE digests (
  merchant_id   BIGINT      NOT NULL,
  id            BIGINT      NOT NULL,
  person_id     BIGINT      NOT NULL, 
  business_date BIGINT      NOT NULL,
  type          VARCHAR(16) NOT NULL,
  data_as_of    BIGINT      NOT NULL,
  revision      BIGINT      NOT NULL, 
  created_at    BIGINT      NOT NULL,
  trace_id      VARCHAR(32) NOT NULL,
  state         VARCHAR(16) NOT NULL,
  reason        VARCHAR(32) NOT NULL,
  tries         BIGINT      NOT NULL,
  items         BIGINT      NOT NULL, 
  totals        TEXT        NOT NULL,
  seen_revision BIGINT      NOT NULL, 
  batch_id      BIGINT      NOT NULL,
  seq           BIGINT      NOT NULL,
  channel_id    BIGINT      NOT NULL,
  announced     BOOLEAN     NOT NULL,
  retry_at      BIGINT      NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE INDEX digests_by_state ON digests (state, merchant_id, id);
CREATE INDEX digests_by_person ON digests (merchant_id, person_id, business_date);
CREATE TABLE digest_items (
  merchant_id   BIGINT     NOT NULL,
  business_date BIGINT     NOT NULL,
  person_id     BIGINT     NOT NULL,
  receivable_id BIGINT     NOT NULL,
  digest_id     BIGINT     NOT NULL,
  open_amount   BIGINT     NOT NULL,
  risk          VARCHAR(8) NOT NULL,
  usual_late    BIGINT,              
  PRIMARY KEY (merchant_id, business_date, person_id, receivable_id)
) WITHOUT ROWID;
CREATE INDEX digest_items_by_receivable ON digest_items (merchant_id, receivable_id);
CREATE TABLE chases (
  merchant_id   BIGINT NOT NULL,
  receivable_id BIGINT NOT NULL,
  rung          BIGINT NOT NULL,
  since_on      BIGINT NOT NULL, 
  recorded_on   BIGINT NOT NULL, 
  promised_on   BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, receivable_id)
) WITHOUT ROWID;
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
) WITHOUT ROWID;
CREATE TABLE receivable_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
) WITHOUT ROWID;
INSERT INTO receivable_migrations VALUES (1, 0, 1, '2027-01-01 01:07:02');
INSERT INTO receivable_migrations VALUES (2, 1, 1, '2027-01-01 01:07:02');
INSERT INTO receivable_migrations VALUES (3, 2, 1, '2027-01-01 01:07:02');
INSERT INTO receivable_readable_from VALUES (1);
COMMIT;
