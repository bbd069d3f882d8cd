"""Auditing a few ladders at a time, to bound memory or to use several workers."""
