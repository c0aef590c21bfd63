# shellcheck shell=bash
build_optimised simulation
if [[ ${1:-} == planted ]]; then
    python3 -u tests/simulation/planted.py build 1-100 "${@:2}"
else
    build/simulation "$@"
fi
