# shellcheck shell=bash
# BELFRY_TEST_BINARY names a belfry to test as it is, in place of the sanitized build.

# test_threads PYTEST_ARGUMENT...
test_threads() {
    configure build/threads -DBELFRY_SANITIZE=thread '-DCMAKE_C_FLAGS=-O1 -g1'
    compile build/threads belfry canary examples/all sdk_executor
    # GCC 12's runtime cannot map its shadow under the address randomisation of recent kernels.
    setarch -R ctest --test-dir build/threads/tests/threads --output-on-failure --no-tests=error
    BELFRY_TEST_BINARY=build/threads/belfry setarch -R pytest "$@"
}

need_python
case ${1:-} in
"")
    build_sanitized
    ctest --test-dir build/sanitized --parallel "$(nproc)" --output-on-failure --no-tests=error
    # Most tests wait on a clock, so there are more workers than cores.
    pytest tests/e2e --numprocesses 6
    ;;
integration)
    shift
    [[ -v BELFRY_TEST_BINARY ]] || build_sanitized
    pytest tests/integration --numprocesses 3 "$@"
    (($#)) || [[ -v BELFRY_TEST_BINARY ]] || test_threads --numprocesses 3 \
        tests/e2e/test_{first_job,node_life,api_jobs,discovery,metrics,history}.py
    ;;
sdk)
    shift
    source scripts/sdk-test.sh
    ;;
threads)
    shift
    test_threads "$@"
    ;;
*)
    [[ -v BELFRY_TEST_BINARY ]] || build_sanitized
    pytest "$@"
    ;;
esac
