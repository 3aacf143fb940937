-- Readable from version 9.

-- An import's ID, but 0 from its first claim until it ends. Only one import of a merchant can have 0.
ALTER TABLE imports ADD COLUMN turn BIGINT NOT NULL DEFAULT 0;
UPDATE imports SET turn = id;
CREATE UNIQUE INDEX imports_by_turn ON imports (merchant_id, turn);
