"""The ways to divide a population among types."""

import numpy as np


def compositions(size: int, types: int) -> np.ndarray:
    """Every row of `types` counts that sum to `size`, in dictionary order."""
    counts, left = np.zeros((1, 0), dtype=np.int64), np.array([size])
    for _ in range(types - 1):
        parents = np.repeat(np.arange(len(left)), left + 1)
        taken = np.arange(len(parents)) - (np.cumsum(left + 1) - left - 1)[parents]
        counts, left = np.column_stack([counts[parents], taken]), left[parents] - taken
    return np.column_stack([counts, left])
