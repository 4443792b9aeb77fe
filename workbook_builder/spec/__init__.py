"""TOML files and --set, turned into typed and validated settings."""
