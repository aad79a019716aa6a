"""Bytes to records: text, sections, links and fingerprints. No I/O."""
