"""How hot loops are compiled: by Numba, without the GIL, and cached on disk."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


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
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    with suppress(RuntimeError):  # No folder can be written: compile in each process instead.
        compiled.enable_caching()
    return cast(Function, compiled)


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
