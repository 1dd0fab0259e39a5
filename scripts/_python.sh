# Sourced by the scripts that run a module of scripts/ with the development dependencies.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/_environment.sh"

run_module() {
    prepare dev,heic,cluster
    PYTHONPATH=$root/scripts:$root/tests/support exec "$bin/python" -P -m "$@"
}
