"""What Nearsight takes from Numba beyond its documentation, which is why its version is bounded.

Run these before raising the bound.
"""

import numba
import numpy as np
from numba.core import event

from nearsight.engine.kernels import compiled, lanes
from programs import run_python


def compile_with(**options):
    """The LLVM code of a small function that takes a row."""
    function = numba.njit("float64(float64[:, ::1])", **options)(lambda rows: rows[0][1:].sum())
    return function.inspect_llvm(function.signatures[0])


def test_nrt_false_leaves_out_reference_counts():
    def counts(**options):
        @numba.njit("void(float64[:], float64[:], boolean)", no_cpython_wrapper=True, **options)
        def choose(a, b, first):
            for _ in range(len(a)):
                a, b = (a[1:], b) if first else (b, a)
                a[0] = 1

        return "call void @NRT_" in choose.inspect_llvm(choose.signatures[0])

    assert counts()
    assert not counts(_nrt=False)


def test_forceinline_no_cpython_wrapper_and_no_cfunc_wrapper_take_effect():
    plain = compile_with()
    step = compile_with(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    assert step.count("alwaysinline") > plain.count("alwaysinline")
    for wrapper in "@_ZN7cpython", "@cfunc.":
        assert wrapper in plain
        assert wrapper not in step


def test_make_array_star_arg_tuple_and_primitive_model_give_vectors_of_an_arrays_numbers():
    @numba.njit
    def squares(numbers, out):
        found = lanes.add_square(lanes.repeat(1.0), lanes.load(numbers, 2), lanes.repeat(3.0))
        lanes.store(out, 0, found)
        return lanes.at_most(found, lanes.repeat(2.0))

    numbers, out = np.arange(18.0), np.empty(lanes.LANES)
    assert squares(numbers, out) == 0b111
    assert (out == 1 + (numbers[2:] - 3) ** 2).all()


def test_global_compiler_lock_is_held_while_compiling():
    held = []

    class Listener(event.Listener):
        def on_start(self, _):
            held.append(compiled.global_compiler_lock.is_locked())

        on_end = on_start

    with event.install_listener("numba:run_pass", Listener()):
        compile_with()
    assert set(held) == {True}


def test_the_qualname_keys_the_cache_so_that_a_new_fingerprint_compiles_again(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os\n"
        "from nearsight.engine.kernels import compiled\n"
        "compiled._fingerprint = lambda: os.environ['FINGERPRINT']\n"
        "@compiled.kernel\n"
        "def one(): return 1\n"
    )
    code = "from mine import one; one(); print(len(one.stats.cache_hits), end='')"
    assert [run_python(code, tmp_path, FINGERPRINT=it) for it in "aab"] == ["0", "1", "0"]


def test_a_kernel_that_has_no_place_in_the_cache_still_runs():
    exec("def one(): return 1", made := {})
    assert compiled.kernel(made["one"])() == 1
