BEGIN;
CREATE TABLE customer_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
CREATE TABLE merchants (
  id           BIGINT        NOT NULL PRIMARY KEY,
  name         VARCHAR(200)  NOT NULL,
  timezone     VARCHAR(64)   NOT NULL,
  region       VARCHAR(2)    NOT NULL,
  currency     VARCHAR(3)    NOT NULL,
  contact      VARCHAR(200)  NOT NULL,
  purpose      VARCHAR(1000) NOT NULL,
  state        VARCHAR(16)   NOT NULL,
  state_reason VARCHAR(500)  NOT NULL,
  created_at   BIGINT        NOT NULL
) WITHOUT ROWID;
CREATE TABLE api_keys (
  id          BIGINT        NOT NULL PRIMARY KEY,
  merchant_id BIGINT        NOT NULL,
  digest      VARBINARY(32) NOT NULL, 
  name        VARCHAR(200)  NOT NULL,
  hint        VARCHAR(16)   NOT NULL,
  scopes      TEXT          NOT NULL,
  created_by  BIGINT        NOT NULL, 
  created_at  BIGINT        NOT NULL,
  revoked_at  BIGINT        NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX api_keys_by_digest ON api_keys (digest);
CREATE INDEX api_keys_by_merchant ON api_keys (merchant_id, id);
CREATE TABLE users (
  id            BIGINT       NOT NULL PRIMARY KEY,
  merchant_id   BIGINT       NOT NULL, 
  username      VARCHAR(100) NOT NULL, 
  name          VARCHAR(100) NOT NULL,
  role          VARCHAR(16)  NOT NULL,
  password_hash VARCHAR(200) NOT NULL, 
  created_at    BIGINT       NOT NULL,
  signed_in_at  BIGINT       NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX users_by_username ON users (username);
CREATE INDEX users_by_merchant ON users (merchant_id, id);
CREATE TABLE logins (
  id         BIGINT      NOT NULL PRIMARY KEY,
  user_id    BIGINT      NOT NULL,
  csrf_token VARCHAR(64) NOT NULL,
  expires_at BIGINT      NOT NULL
) WITHOUT ROWID;
CREATE INDEX logins_by_user ON logins (user_id);
CREATE TABLE links (
  id          BIGINT        NOT NULL PRIMARY KEY,
  digest      VARBINARY(32) NOT NULL,
  purpose     VARCHAR(16)   NOT NULL,
  merchant_id BIGINT        NOT NULL,
  user_id     BIGINT        NOT NULL,
  role        VARCHAR(16)   NOT NULL,
  note        VARCHAR(200)  NOT NULL,
  created_by  BIGINT        NOT NULL,
  created_at  BIGINT        NOT NULL,
  expires_at  BIGINT        NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX links_by_digest ON links (digest);
CREATE TABLE throttles (
  digest  VARBINARY(32) NOT NULL PRIMARY KEY,
  tries   BIGINT        NOT NULL,
  ends_at BIGINT        NOT NULL
) WITHOUT ROWID;
CREATE TABLE audit_entries (
  merchant_id BIGINT       NOT NULL, 
  id          BIGINT       NOT NULL,
  at          BIGINT       NOT NULL,
  actor_kind  VARCHAR(16)  NOT NULL,
  actor_id    BIGINT       NOT NULL,
  actor_name  VARCHAR(200) NOT NULL,
  action      VARCHAR(64)  NOT NULL,
  target_id   VARCHAR(64)  NOT NULL,
  target_name VARCHAR(255) NOT NULL,
  details     TEXT         NOT NULL,
  address     VARCHAR(64)  NOT NULL,
  trace_id    VARCHAR(32)  NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE TABLE customer_counters (
  name    VARCHAR(64) NOT NULL PRIMARY KEY,
  changes BIGINT      NOT NULL
) WITHOUT ROWID;
CREATE TABLE customer_outbox (
  id       BIGINT      NOT NULL PRIMARY KEY,
  topic    VARCHAR(64) NOT NULL,
  payload  MEDIUMTEXT  NOT NULL,
  trace_id VARCHAR(32) NOT NULL,
  due_at   BIGINT      NOT NULL
) WITHOUT ROWID;
CREATE TABLE customer_readable_from (version BIGINT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE customers (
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
) WITHOUT ROWID;
CREATE INDEX customers_by_id ON customers (id, merchant_id);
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
) WITHOUT ROWID;
CREATE INDEX archived_customers_by_id ON archived_customers (id, merchant_id);
CREATE TABLE archive_settings (
  merchant_id   BIGINT NOT NULL PRIMARY KEY,
  inactive_days BIGINT NOT NULL 
) WITHOUT ROWID;
CREATE TABLE attributes (
  merchant_id BIGINT       NOT NULL,
  slot        INT          NOT NULL,
  id          BIGINT       NOT NULL,
  name        VARCHAR(100) NOT NULL,
  type        VARCHAR(16)  NOT NULL,
  PRIMARY KEY (merchant_id, slot)
) WITHOUT ROWID;
CREATE TABLE attribute_wipes (
  merchant_id BIGINT      NOT NULL,
  slot        INT         NOT NULL,
  up_to       VARCHAR(20) NOT NULL, 
  PRIMARY KEY (merchant_id, slot)
) WITHOUT ROWID;
CREATE TABLE tags (
  merchant_id BIGINT       NOT NULL,
  name_key    VARCHAR(100) NOT NULL, 
  id          BIGINT       NOT NULL,
  name        VARCHAR(100) NOT NULL,
  members     BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, name_key)
) WITHOUT ROWID;
CREATE TABLE tag_members (
  merchant_id BIGINT      NOT NULL,
  tag_id      BIGINT      NOT NULL,
  phone       VARCHAR(20) NOT NULL,
  PRIMARY KEY (merchant_id, tag_id, phone)
) WITHOUT ROWID;
CREATE TABLE customer_versions (
  merchant_id BIGINT NOT NULL PRIMARY KEY,
  version     BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TABLE customer_changes (
  merchant_id BIGINT     NOT NULL,
  version     BIGINT     NOT NULL,
  customers   INT        NOT NULL,
  ids         MEDIUMBLOB NOT NULL, 
  PRIMARY KEY (merchant_id, version)
) WITHOUT ROWID;
CREATE TABLE erasures (
  merchant_id  BIGINT NOT NULL,
  customer_id  BIGINT NOT NULL,
  requested_at BIGINT NOT NULL,
  done_at      BIGINT NOT NULL,
  PRIMARY KEY (merchant_id, customer_id)
) WITHOUT ROWID;
CREATE TABLE segments (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  name        VARCHAR(200) NOT NULL,
  rule_text   TEXT         NOT NULL,
  revised_by  BIGINT       NOT NULL DEFAULT 0, 
  revised_at  BIGINT       NOT NULL DEFAULT 0,
  members     BIGINT       NOT NULL DEFAULT 0,
  counted_at  BIGINT       NOT NULL DEFAULT 0, 
  created_at  BIGINT       NOT NULL,
  updated_at  BIGINT       NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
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
  claims      INT          NOT NULL, 
  setbacks    INT          NOT NULL,
  lease_until BIGINT       NOT NULL,
  created_at  BIGINT       NOT NULL,
  finished_at BIGINT       NOT NULL,
  trace_id    VARCHAR(32)  NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE INDEX imports_by_state ON imports (state, merchant_id, id);
CREATE TABLE import_refusals (
  merchant_id BIGINT      NOT NULL,
  import_id   BIGINT      NOT NULL,
  phone       VARCHAR(20) NOT NULL,
  reason      TEXT        NOT NULL,
  PRIMARY KEY (merchant_id, import_id, phone)
) WITHOUT ROWID;
CREATE TABLE import_mappings (
  merchant_id BIGINT       NOT NULL,
  id          BIGINT       NOT NULL,
  name        VARCHAR(100) NOT NULL,
  name_key    VARCHAR(100) NOT NULL, 
  kind        VARCHAR(32)  NOT NULL,
  reading     MEDIUMTEXT   NOT NULL,
  PRIMARY KEY (merchant_id, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX import_mappings_by_name ON import_mappings (merchant_id, name_key);
INSERT INTO customer_migrations VALUES (1, 0, 1, '2027-01-01 01:07:01');
INSERT INTO customer_migrations VALUES (2, 1, 1, '2027-01-01 01:07:01');
INSERT INTO customer_migrations VALUES (3, 2, 1, '2027-01-01 01:07:01');
INSERT INTO customer_migrations VALUES (4, 3, 1, '2027-01-01 01:07:01');
INSERT INTO merchants VALUES (3683871994214679056, 'shop', 'Asia/Shanghai', 'CN', 'CNY', '', '', 'active', '', 1798765622175);
INSERT INTO api_keys VALUES (3683871994214834704, 3683871994214679056, X'D5A8E0FA094F85A5CE0CA8F35D0716EFBEBFE4631A4E3A653F68D10D2B0F3E2A', 'hongyan merchant add', 'hy_i467ur', '["*"]', 0, 1798765622175, 0);
INSERT INTO users VALUES (3683871996210680246, 0, 'operator-rzkvmvqxzbar', 'operator', 'admin', '$argon2id$v=19$m=19456,t=2,p=1$Zr/RpdiGTNlG+NHuNIw4Mw$jbhGf4x3UccRFCnj0uSW0lmLNrZTgiAqeMLup378Ryg', 1798765622958, 1798765623150);
INSERT INTO logins VALUES (3683871996211784118, 3683871996210680246, '2COVTBMEHQJT67DKKFOI5XXDQL', 1798808823150);
INSERT INTO audit_entries VALUES (0, 3683871996223025590, 1798765623155, 'user', 3683871996210680246, 'operator', 'redeem-link', '', '', '[]', '127.0.0.1', 'cbc25d9a947d0cdf5479d76ac0cfe5bd');
INSERT INTO audit_entries VALUES (0, 3683871996290537910, 1798765623188, 'user', 3683871996210680246, 'operator', 'create-platform-channel', 'rzkvmvytrzjq', 'shared', '["config","kind","max_in_flight","name","price"]', '127.0.0.1', '472913eb534799b45f3f0b2894e5cc01');
INSERT INTO audit_entries VALUES (0, 3683871996388841910, 1798765623236, 'user', 3683871996210680246, 'operator', 'grant-channel', 'rzkvmvytrzjq', 'shared', '["merchant_id"]', '127.0.0.1', 'a9effc249848f8c34feaa693385b8947');
INSERT INTO audit_entries VALUES (0, 3683871996404478390, 1798765623244, 'user', 3683871996210680246, 'operator', 'top-up-wallet', 'rzkvmv0n5rm8', '', '["amount","reference"]', '127.0.0.1', 'fd7531b355e044a89e6ed92ab96a1578');
INSERT INTO audit_entries VALUES (0, 3683871996499095990, 1798765623290, 'user', 3683871996210680246, 'operator', 'approve-template', 'rzkvmw1epl86', 'template', '[]', '127.0.0.1', '717c812bead72a0de17beb140355d4b0');
INSERT INTO audit_entries VALUES (0, 3683871996555110838, 1798765623318, 'user', 3683871996210680246, 'operator', 'approve-template', 'rzkvmw2vx0vq', 'template', '[]', '127.0.0.1', 'c4eb29b8d69be10f791d1459e2bb8c2a');
INSERT INTO audit_entries VALUES (0, 3683871997613334966, 1798765623834, 'user', 3683871996210680246, 'operator', 'change-platform-channel', 'rzkvmvytrzjq', 'shared', '["enabled=false"]', '127.0.0.1', '2983ae1cac6e4605f9bc44f370a1fbcb');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996251832758, 1798765623170, 'key', 3683871994214834704, 'hongyan merchant add', 'change-settings', '', '', '["marketing_caps","send_window"]', '127.0.0.1', 'e2f549dcddf4be43315b482ec97fb457');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996321327542, 1798765623204, 'key', 3683871994214834704, 'hongyan merchant add', 'create-template', 'rzkvmvz6g71y', 'template', '["body","kind","name","signature"]', '127.0.0.1', '78ebfdca1abcd1e2450edb2b406fd226');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996355271094, 1798765623220, 'key', 3683871994214834704, 'hongyan merchant add', 'create-channel', 'rzkvmvzody2e', 'hook', '["config","events","kind","name"]', '127.0.0.1', '53ce06380bbdcb4f48638a4f606d0603');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996416168374, 1798765623250, 'key', 3683871994214834704, 'hongyan merchant add', 'create-template', 'rzkvmw10dad2', 'template', '["body","kind","name","signature"]', '127.0.0.1', 'ae8f692fceeb98457afb60963efbc160');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996446476726, 1798765623267, 'key', 3683871994214834704, 'hongyan merchant add', 'bind-template', 'rzkvmw10dad2', '', '["channel_id"]', '127.0.0.1', '3ef0e5375e151e4aa8a29cce68eb649b');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996530141622, 1798765623305, 'key', 3683871994214834704, 'hongyan merchant add', 'bind-template', 'rzkvmvz6g71y', '', '["channel_id"]', '127.0.0.1', 'c11146b2534e4dced47761b17b1e17ea');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996702441910, 1798765623390, 'key', 3683871994214834704, 'hongyan merchant add', 'import-file', 'rzkvmw3rnmpi', '', '["kind","wait"]', '127.0.0.1', 'cfe07e750f6d15cdf6c6e738534756fd');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996727984566, 1798765623402, 'key', 3683871994214834704, 'hongyan merchant add', 'create-template', 'rzkvmw65ofjq', 'template', '["body","kind","name","signature"]', '127.0.0.1', '88d288c3f97a58e3d7a110395b8ffa7e');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996753265078, 1798765623414, 'key', 3683871994214834704, 'hongyan merchant add', 'create-segment', 'rzkvmw6kthh2', 'rzkvmw6crx83', '["name","rule"]', '127.0.0.1', '40f65991a78af22c8ba7d6c7c54c907c');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996787624374, 1798765623431, 'key', 3683871994214834704, 'hongyan merchant add', 'create-campaign', 'rzkvmw6szxrq', 'campaign', '["name","segment_ids","template_id"]', '127.0.0.1', 'affc0eda24d4d2d193b3732fe7c88f38');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871996865171894, 1798765623469, 'key', 3683871994214834704, 'hongyan merchant add', 'launch-campaign', 'rzkvmw6szxrq', 'campaign', '[]', '127.0.0.1', '67e493f141d92ca5e7df06e239ff1d40');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871997325210038, 1798765623694, 'key', 3683871994214834704, 'hongyan merchant add', 'pause-campaign', 'rzkvmw6szxrq', 'campaign', '[]', '127.0.0.1', '0b8d65181f80f40bcaa13fc1d6eaf160');
INSERT INTO audit_entries VALUES (3683871994214679056, 3683871997644818870, 1798765623851, 'key', 3683871994214834704, 'hongyan merchant add', 'change-channel', 'rzkvmvzody2e', 'hook', '["enabled=false"]', '127.0.0.1', '48a01bd7d5c366e1ac12e76a27309257');
INSERT INTO customer_counters VALUES ('keys', 1);
INSERT INTO customer_counters VALUES ('logins', 2);
INSERT INTO customer_readable_from VALUES (1);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000000', 3683871996658299318, 'N0', '0', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000001', 3683871996658303414, 'N1', '1', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000002', 3683871996658305462, 'N2', '2', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000003', 3683871996658307510, 'N3', '3', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000004', 3683871996658309558, 'N4', '4', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000005', 3683871996658311606, 'N5', '5', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000006', 3683871996658313654, 'N6', '6', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000007', 3683871996658315702, 'N7', '7', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000008', 3683871996658317750, 'N8', '8', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000009', 3683871996658319798, 'N9', '9', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000010', 3683871996658321846, 'N10', '10', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000011', 3683871996658323894, 'N11', '11', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000012', 3683871996658325942, 'N12', '12', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000013', 3683871996658327990, 'N13', '13', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000014', 3683871996658330038, 'N14', '14', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000015', 3683871996658332086, 'N15', '15', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000016', 3683871996658334134, 'N16', '16', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000017', 3683871996658336182, 'N17', '17', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000018', 3683871996658338230, 'N18', '18', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO customers VALUES (3683871994214679056, '+8613900000019', 3683871996658340278, 'N19', '19', '', 'import', 1798765623367, 1798765623367, 1798765623367);
INSERT INTO attributes VALUES (3683871994214679056, 0, 3683871996654078390, 'n', 'number');
INSERT INTO customer_versions VALUES (3683871994214679056, 2);
INSERT INTO customer_changes VALUES (3683871994214679056, 2, 20, X'ECC69DED8384DF9F668040802080208020802080208020802080208020802080208020802080208020802080208020');
INSERT INTO segments VALUES (3683871994214679056, 3683871996750326198, 'rzkvmw6crx83', 'true', 0, 0, 0, 0, 1798765623413, 1798765623413);
INSERT INTO imports VALUES (3683871994214679056, 3683871996580411830, 'customers', 'done', '', 3683871996562811318, 433, '{"consent":{"source":"import","at":"0001-01-01T00:00:00Z"}}', '{"encoding":"utf-8","columns":[{"header":"phone","field":"phone"},{"header":"name","field":"name"},{"header":"n","field":"n","type":"number"}]}', '{"created":20,"updated":0,"duplicates":0,"rejected":0,"skipped":0,"untagged":0}', 20, 'null', 1, 0, 1798765629336, 1798765623330, 1798765623378, 'cfe07e750f6d15cdf6c6e738534756fd');
COMMIT;
