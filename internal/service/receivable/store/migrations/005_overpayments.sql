-- Readable from version 1.

-- Payments settle a receivable only when they come to exactly its amount. An overpaid one is open, as a credit.
UPDATE receivables SET settled_on = closed_on WHERE paid <> amount AND settled_on < closed_on;
UPDATE receivables SET settled_on = CASE WHEN last_paid_on < closed_on THEN last_paid_on ELSE closed_on END
  WHERE paid = amount AND settled_on < last_paid_on;

-- Earlier closings count as a person's, so that no file undoes them.
ALTER TABLE receivables ADD COLUMN closed_by_file BOOLEAN NOT NULL DEFAULT FALSE;
