# Sourced by the scripts: `prepare EXTRAS` makes .venv and installs the project into it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv
bin=$venv/bin
[ "${OS:-}" != Windows_NT ] || bin=$venv/Scripts

fail() { echo "$1" >&2 && exit 1; }
pip() { "$bin/python" -m pip --quiet --disable-pip-version-check "$@"; }
is_recent() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
has_card() { [ "$(uname -sm)" = "Linux x86_64" ] && nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null; }
faiss_packages() { find "$venv/" -maxdepth 4 -name 'faiss_*.dist-info' | sed 's|.*/||' | sort; }
place() { (cd "$venv" && pwd -P); }

find_python() {
    if [ -n "${PYTHON:-}" ]; then
        is_recent "$PYTHON" || fail "PYTHON is $PYTHON, which is not Python 3.11 or later."
        echo "$PYTHON" && return
    fi
    for python in python3 python3.{15..11} python; do
        if is_recent "$python"; then echo "$python" && return; fi
    done
    fail "Nearsight needs Python 3.11 or later; install it, or set PYTHON to its path."
}

venv_fits() {
    is_recent "$bin/python" || return
    [ -z "${PYTHON:-}" ] || [ "$("$PYTHON" -V 2>&1)" = "$("$bin/python" -V)" ] || return
    # Its commands name their interpreter by its full path, so it cannot be moved.
    [ ! -e "$venv/place" ] || [ "$(cat "$venv/place")" = "$(place)" ]
}

has_pip() { { pip --version || "$bin/python" -m ensurepip; } >/dev/null 2>&1; } # uv leaves it out.

# The two FAISS packages install the same module, so only one may be there at a time.
use_gpu_faiss() {
    local cpu
    cpu=$(grep '^faiss-cpu' "$root/requirements.txt")
    echo "Installing faiss-gpu and its CUDA libraries in place of faiss-cpu." >&2
    pip uninstall --quiet --yes faiss-cpu faiss-gpu
    if ! pip install --no-warn-conflicts "${cpu/cpu/gpu}"; then
        echo "faiss-gpu cannot be installed here, so the CPU will do the work." >&2
        pip install "$cpu"
    fi
}

# The tests' onnxruntime installs the same module as the GPU's, so it has to go.
use_gpu_models() {
    echo "Installing onnxruntime-gpu and its CUDA libraries, for the pretrained models." >&2
    if pip show onnxruntime >/dev/null 2>&1; then pip uninstall --yes onnxruntime onnxruntime-gpu; fi
    pip install "$(grep -o 'onnxruntime-gpu[^"]*' "$root/pyproject.toml")" ||
        echo "onnxruntime-gpu cannot be installed here, so the models will run on the CPU." >&2
}

# Tests compare with PyTorch. PyPI's brings gigabytes of CUDA, so take a CPU build if pip finds one.
prefer_cpu_torch() {
    pip show torch >/dev/null 2>&1 || pip install "torch==2.13.0+cpu" 2>/dev/null || true
}

# When any of this changes, the installation is done again.
state() {
    cat "$root/requirements.txt" "$root/pyproject.toml" | cksum
    echo "$root"
    "$bin/python" -V
    faiss_packages
    if has_card; then echo card; fi
}

prepare() {
    local stamp=$venv/installed-$1 python
    if venv_fits && [ -e "$stamp" ] && [ "$(cat "$stamp")" = "$(state)" ]; then return; fi
    if ! { venv_fits && has_pip; }; then
        python=$(find_python)
        "$python" -m venv --clear "$venv"
    fi
    place >"$venv/place"
    echo "Installing Nearsight into $venv. The first time, this takes a few minutes." >&2
    if [[ $1 = *oracles* ]]; then prefer_cpu_torch; fi
    # Where these have no wheel, building them is slow and seldom works.
    (cd "$root" && pip install --only-binary=faiss-cpu,numba,scikit-image --editable ".[$1]") ||
        fail "Installing failed. See docs/install.md for the systems and Pythons that work."
    if has_card || [[ $(faiss_packages) = *faiss_gpu* ]]; then use_gpu_faiss; fi
    if has_card; then use_gpu_models; fi
    state >"$stamp"
}
