"""The replay's one sequential pass, over arrays of numbers.

This is plain typed Python that Numba can also compile: no objects, strings, exceptions or allocation. Run as it
stands it reads memoryviews, whose items are Python integers and cannot overflow. Compiled (see `engine.compiled`), each
buffer is a bare pointer, so kernel code never asks for a buffer's `len` or indexes one from its end.
"""
