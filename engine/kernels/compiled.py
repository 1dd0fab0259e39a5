"""How hot loops are compiled: by Numba, without the GIL, and cached on disk.

What Numba does not document, here and in `lanes`, is named in tests/engine/kernels/test_numba.py.
"""

import os
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., Any])

# A fork waits for the compiler. Otherwise the child could find it locked, with a kernel half made.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


@cache
def _fingerprint() -> str:
    """A checksum of every file that has kernels.

    Numba's cache notices edits to a function's own file alone, so this goes into its key.
    """
    sources = (file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    compiled = (text for text in sources if b"@kernel" in text or b"from numba" in text)
    return f"{zlib.crc32(b''.join(compiled)):08x}"


def _compile(function: Function, **options: object) -> Function:
    function.__qualname__ += f"_{_fingerprint()}"
    jit = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        return cast(Function, jit(function, cache=True))
    except RuntimeError:  # No folder can be written: compile in each process instead.
        return cast(Function, jit(function))


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers. It checks nothing: its callers do."""
    return _compile(function, fastmath=False)  # Unless told, it follows its first caller.


def kernel_rough(function: Function) -> Function:
    """Compile a kernel whose last digits do not matter, and which meets no NaN or infinity."""
    return _compile(function, fastmath=True)


def kernel_step(function: Function) -> Function:
    """Compile a small part of a kernel, to be inlined there. It may not allocate arrays.

    Without Numba's runtime, taking a row or a slice costs no atomic reference count.
    """
    return _compile(function, fastmath=False, forceinline=True, _nrt=False, no_cpython_wrapper=True)
