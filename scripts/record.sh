# shellcheck shell=bash
need_python
[[ -v BELFRY_TEST_BINARY ]] || build_sanitized belfry libbelfry test_model_formats
PYTHONPATH=tests python -m support.released
say "Recorded tests/data/released"
