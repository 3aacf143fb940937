-- Readable from version 1.

-- The maker's name outlives the user.
ALTER TABLE api_keys ADD COLUMN maker_name VARCHAR(200) NOT NULL DEFAULT '';
-- The name of the key that asked for it.
ALTER TABLE api_keys ADD COLUMN made_with VARCHAR(200) NOT NULL DEFAULT '';
ALTER TABLE api_keys ADD COLUMN last_used_at BIGINT NOT NULL DEFAULT 0;
-- A key is held from a restore until the release.
ALTER TABLE api_keys ADD COLUMN held BOOLEAN NOT NULL DEFAULT FALSE;

-- Of a maker who has left, only the audit log has the name.
UPDATE api_keys SET maker_name = COALESCE(
  (SELECT u.name FROM users u WHERE u.id = api_keys.created_by),
  (SELECT a.actor_name FROM audit_entries a WHERE a.merchant_id = api_keys.merchant_id AND a.actor_id = api_keys.created_by ORDER BY a.id LIMIT 1),
  '') WHERE created_by <> 0;

-- An entry spells its target's ID as text, so a key's is found as the first under its name after it was made.
UPDATE api_keys SET made_with = COALESCE(
  (SELECT CASE WHEN a.actor_kind = 'key' THEN a.actor_name ELSE '' END FROM audit_entries a
    WHERE a.merchant_id = api_keys.merchant_id AND a.id > api_keys.id AND a.at < api_keys.created_at + 60000
    AND a.action = 'create-key' AND a.target_name = api_keys.name ORDER BY a.id LIMIT 1),
  '');
