-- Readable from version 8.

-- Where a version goes out just as a provider has filed it: see sms.Wording.
ALTER TABLE template_versions ADD COLUMN filed_for VARCHAR(16) NOT NULL DEFAULT '';

ALTER TABLE bindings ADD COLUMN carriers VARCHAR(4000) NOT NULL DEFAULT 'null';
ALTER TABLE bindings ADD COLUMN vouched BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE bindings ADD COLUMN withdrawn_by VARCHAR(16) NOT NULL DEFAULT '';

-- When the provider was last asked about the channel's bindings, and since when that has failed.
ALTER TABLE channels ADD COLUMN synced_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE channels ADD COLUMN sync_failing_since BIGINT NOT NULL DEFAULT 0;
ALTER TABLE channels ADD COLUMN sync_failure_code VARCHAR(100) NOT NULL DEFAULT '';
