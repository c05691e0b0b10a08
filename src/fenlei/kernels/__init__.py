"""Compiled loops: arrays in, arrays out. The only importer of Numba.

Kernels check no bounds. Numba's cache watches only a kernel's own file, so delete `__pycache__` here after
changing a function that kernels in another file call.
"""
