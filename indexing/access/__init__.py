"""Accounts, and who may read what."""
