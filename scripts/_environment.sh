# Sourced by run and test: `prepare EXTRAS` makes .venv and installs the project into it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
bin=$venv/bin
[ "${OS:-}" != Windows_NT ] || bin=$venv/Scripts

make_venv() {
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -m venv --clear "$venv"
            return
        fi
    done
    echo "Nearsight needs Python 3.11 or later; install it, or set PYTHON to its path." >&2
    exit 1
}

has() { [ -n "$(find "$venv" -maxdepth 4 -iname "$1-*.dist-info")" ]; }

# The two FAISS packages install the same module, so only one may be there at a time.
use_gpu_faiss() {
    "$bin/python" -m pip uninstall --quiet --yes faiss-cpu faiss-gpu
    if ! "$bin/python" -m pip install --quiet faiss-gpu; then
        echo "faiss-gpu cannot be installed here, so the CPU will do the work." >&2
        "$bin/python" -m pip install --quiet faiss-cpu
    fi
}

prepare() {
    local gpu=no stamp=$venv/installed-$1 wanted
    if has_card || { [ -d "$venv" ] && has faiss_gpu; }; then gpu=yes; fi
    wanted="$(cat "$root/requirements.txt" "$root/pyproject.toml" | cksum) $root $gpu"
    [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
    "$bin/python" -m pip --version >/dev/null 2>&1 || make_venv
    echo "Installing Nearsight into $venv. This happens once." >&2
    (cd "$root" && "$bin/python" -m pip install --quiet --editable ".[$1]")
    if [ $gpu = yes ] && has faiss_cpu; then use_gpu_faiss; fi
    echo "$wanted" >"$stamp"
}

has_card() { [ "$(uname -sm)" = "Linux x86_64" ] && nvidia-smi -L 2>/dev/null | grep -q '^GPU'; }
