"""Plain-Python versions of what the Rust core does, written to be read rather than to be fast."""
