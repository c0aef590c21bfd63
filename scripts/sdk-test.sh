# shellcheck shell=bash
# sdk-test.sh [c|go|java|python...]: each SDK's own tests, its installation, and the conformance suite.
# BELFRY_TEST_BINARY names a belfry to test against, in place of the sanitized build. The C executor
# is taken from the same build.

source scripts/sdk-common.sh
need_python

# Prints the path of a Python that has pytest: 3.9, the oldest that the SDK supports, if there is one.
oldest_python() {
    local venv=${cache:?}/venv-3.9
    if [[ ! -x $venv/bin/pytest ]]; then
        if ! PYENV_VERSION=3.9 python3.9 -m venv "$venv" 2>/dev/null; then
            say "There is no python3.9, so the Python SDK is tested only on $(python -V)"
            command -v python
            return
        fi
        "$venv/bin/pip" install -q --disable-pip-version-check pytest==8.4.2 >&2 || return
    fi
    echo "$venv/bin/python"
}

[[ -v BELFRY_TEST_BINARY ]] || build_sanitized belfry sdk_executor
BELFRY_TEST_BINARY=$(realpath "${BELFRY_TEST_BINARY:-build/sanitized/belfry}")
export BELFRY_TEST_BINARY

(($#)) || set -- c go java python
executors=() installations=()
for language; do
    say "The SDK for $language"
    case $language in
    c) executors+=("c='${BELFRY_TEST_BINARY%/*}/tests/executor/sdk_executor'") ;;
    go)
        program=$(sdk_executor go -race)
        executors+=("go=$program")
        go test -C sdk/go -race -count=1 ./...
        ;;
    java)
        need_java
        sdk/java/check.sh test
        program=$(sdk_executor java)
        executors+=("java=${program/#java/java -XX:TieredStopAtLevel=1}")
        ;;
    python)
        python=$(oldest_python)
        "$python" -m pytest sdk/python
        program=$(sdk_executor python)
        executors+=("python=${program/ python / ${python@Q} }" "asyncio=$program async=1")
        ;;
    *)
        say "There is no SDK for $language"
        exit 2
        ;;
    esac
    [[ $language == c ]] || installations+=("sdk/tests/test_$language.py")
done

if ((${#installations[@]})); then
    say "Installing from a clone"
    pytest --numprocesses 3 "${installations[@]}"
fi
say "The conformance suite"
# Most cases wait on a clock, so there are more workers than cores. Async handlers share the link
# with plain ones, so they get only the cases in which a handler is called or cancelled.
pytest sdk/conformance --numprocesses 6 "${executors[@]/#/--executor=}" \
    -k 'not asyncio or test_runs or stop'
