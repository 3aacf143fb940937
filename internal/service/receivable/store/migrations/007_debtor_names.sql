-- Readable from version 7.

-- A name as store.MatchKey spells it. It is not unique, since debtors that were stored apart stay so.
ALTER TABLE debtors ADD COLUMN match_key VARCHAR(200) NOT NULL DEFAULT '';
-- The three spaces are the plain one, the wide one and the one that does not break.
UPDATE debtors SET match_key = REPLACE(REPLACE(REPLACE(name_key,
  ' ', ''), '　', ''), ' ', '');
UPDATE debtors SET match_key = REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(match_key,
  '（', '('), '）', ')'), '［', '['), '］', ']'), '【', '['), '】', ']'), '〔', '['), '〕', ']');
UPDATE debtors SET match_key = REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(match_key,
  '，', ','), '．', '.'), '－', '-'), '＆', '&'), '／', '/'), '＋', '+');
UPDATE debtors SET match_key = REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(match_key,
  '０', '0'), '１', '1'), '２', '2'), '３', '3'), '４', '4'), '５', '5'), '６', '6'), '７', '7'), '８', '8'), '９', '9');
UPDATE debtors SET match_key = REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(match_key,
  'ａ', 'a'), 'ｂ', 'b'), 'ｃ', 'c'), 'ｄ', 'd'), 'ｅ', 'e'), 'ｆ', 'f'), 'ｇ', 'g'), 'ｈ', 'h'), 'ｉ', 'i');
UPDATE debtors SET match_key = REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(match_key,
  'ｊ', 'j'), 'ｋ', 'k'), 'ｌ', 'l'), 'ｍ', 'm'), 'ｎ', 'n'), 'ｏ', 'o'), 'ｐ', 'p'), 'ｑ', 'q'), 'ｒ', 'r');
UPDATE debtors SET match_key = REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(match_key,
  'ｓ', 's'), 'ｔ', 't'), 'ｕ', 'u'), 'ｖ', 'v'), 'ｗ', 'w'), 'ｘ', 'x'), 'ｙ', 'y'), 'ｚ', 'z');
CREATE INDEX debtors_by_match ON debtors (merchant_id, match_key);
