"""Columns with one entry for each node.

Amounts are floats, which NumPy divides much faster than integers. They stay exact: all are whole
numbers far below 2**53, and floor(a / b) is Go's integer division while b is below 2**46.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indexes = NDArray[np.intp]
