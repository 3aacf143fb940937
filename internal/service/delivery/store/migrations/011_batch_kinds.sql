-- Readable from version 11.

-- A batch's kind is a policy.BatchKind, and its source is its campaign, template or webhook, or 0. Its lane follows from
-- its kind, and is stored for the queries that read no template.
ALTER TABLE batches ADD COLUMN kind VARCHAR(16) NOT NULL DEFAULT '';
ALTER TABLE archived_batches ADD COLUMN kind VARCHAR(16) NOT NULL DEFAULT '';

-- All events were in lane 2, and stay there, so that a backlog of them holds up no new one. A batch with no version is
-- a launch that was discarded before it was begun.
UPDATE batches SET kind = CASE
  WHEN staff AND lane = 2 THEN 'bulk_event'
  WHEN staff THEN 'staff'
  WHEN test THEN 'test'
  WHEN campaign_id <> 0 OR version_id = 0 THEN 'campaign'
  ELSE 'single' END;

-- The archive has no lane to tell events from notes, and treats them alike.
UPDATE archived_batches SET kind = CASE
  WHEN staff THEN 'staff'
  WHEN test THEN 'test'
  WHEN campaign_id <> 0 OR version_id = 0 THEN 'campaign'
  ELSE 'single' END;

ALTER TABLE batches RENAME COLUMN campaign_id TO source_id;
ALTER TABLE archived_batches RENAME COLUMN campaign_id TO source_id;
UPDATE batches SET source_id = COALESCE((SELECT template_id FROM template_versions v WHERE v.id = batches.version_id), 0)
WHERE kind IN ('single', 'test');
UPDATE archived_batches SET source_id = COALESCE((SELECT template_id FROM template_versions v WHERE v.id = archived_batches.version_id), 0)
WHERE kind IN ('single', 'test');

ALTER TABLE batches DROP COLUMN test;
ALTER TABLE batches DROP COLUMN staff;
ALTER TABLE archived_batches DROP COLUMN test;
ALTER TABLE archived_batches DROP COLUMN staff;

-- The digests of the numbers whose erasure has begun and not ended. They are here, since every round reads this row.
ALTER TABLE accounts ADD COLUMN erasing MEDIUMTEXT;
UPDATE accounts SET erasing = 'null';
