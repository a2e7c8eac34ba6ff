"""Tools for working on ngramfast: running the tests, and rebuilding the bundled models."""
