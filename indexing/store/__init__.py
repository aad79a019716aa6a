"""The only code that talks to the engine, one module per kind of record."""
