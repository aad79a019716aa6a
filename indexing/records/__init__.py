"""The values that pass between modules, and that the store keeps."""
