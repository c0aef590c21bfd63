# shellcheck shell=bash
# The linters and type checkers of the Go, Python and Java SDKs. Runs each, even after one fails.

source scripts/sdk-common.sh

lint_go_sdk() {
    need_go && ! gofmt -d sdk/go 2>&1 | grep . && go vet -C sdk/go ./...
}

lint_python_sdk() {
    need_python && ruff format -q --diff sdk && ruff check -q --output-format concise sdk &&
        (cd sdk/python && mypy --no-error-summary)
}

lint_java_sdk() {
    need_java && sdk/java/check.sh lint
}

failed_sdks=()
for language in go python java; do
    say "sdk/$language"
    "lint_${language}_sdk" || failed_sdks+=("sdk/$language")
done
((${#failed_sdks[@]} == 0)) || {
    say "Failed: ${failed_sdks[*]}"
    exit 1
}
