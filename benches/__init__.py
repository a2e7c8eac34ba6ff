"""Benchmarks. Each checks that the answers agree, then times ours beside a peer."""
