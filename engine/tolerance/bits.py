"""Sets of vertices as arrays of 64-bit words."""

from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from nearsight.engine.kernels.compiled import kernel_step

ONE = np.uint64(1)


def _count(_: object, word: Any) -> Any:
    return types.int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


popcount = cast(Any, intrinsic(_count))


@kernel_step
def lowest(word: np.uint64) -> int:
    """The position of the lowest bit that is set."""
    return int(popcount(~word & (word - ONE)))


@kernel_step
def bit(vertex: int) -> np.uint64:
    """The vertex's bit within its word, which is word `vertex >> 6`."""
    return ONE << np.uint64(vertex & 63)
