"""The replay's one sequential pass, over integer arrays.

This is plain typed Python that Numba can also compile: no objects, strings, exceptions or allocation. Run as it
stands it reads memoryviews, whose items are Python integers and cannot overflow. `engine.compiled` is the other path.
"""
