"""Compile the kernels in which traced rules run, and hand them their work."""
