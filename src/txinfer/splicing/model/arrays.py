"""Array types of the model. K counts transcripts, V introns and N samples; samples are the last axis."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
