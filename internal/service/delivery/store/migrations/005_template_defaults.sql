-- Readable from version 1.

-- The versions that exist keep the text that they were sent and approved with: see sms.Wording.
ALTER TABLE template_versions ADD COLUMN verbatim BOOLEAN NOT NULL DEFAULT TRUE;

-- Validity now holds for every kind, and 0 is none. Marketing and notices were given a code's default, unasked.
UPDATE templates SET validity = 0
WHERE validity = 300 AND version_id IN (SELECT id FROM template_versions WHERE kind <> 'code');
