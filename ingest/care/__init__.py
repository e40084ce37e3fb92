"""The care record: notes, medicines and clinical records. No batch may change it."""
