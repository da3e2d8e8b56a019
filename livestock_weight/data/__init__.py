"""Files to validated records, once."""
