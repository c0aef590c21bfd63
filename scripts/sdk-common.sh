# shellcheck shell=bash
# What the SDKs' checks and benchmarks share. It follows scripts/common.sh.

need_go() {
    scripts/need go=golang-go
    local version
    version=$(go env GOVERSION)
    printf '%s\n' go1.22 "$version" | sort --version-sort --check=quiet || {
        say "The Go SDK needs Go 1.22 or later on PATH, which has $version"
        return 1
    }
}

need_java() {
    scripts/need javac=openjdk-17-jdk-headless mvn=maven
}

# sdk_executor go|java|python [GO_BUILD_FLAG...]: builds the program of sdk/conformance/CONTRACT.md,
# and prints its command.
sdk_executor() {
    case $1 in
    go)
        local program=$PWD/build/sdks/go-executor${2:-}
        need_go &&
            go build -C sdk/go -buildvcs=false "${@:2}" -o "$program" ./internal/conformance &&
            echo "${program@Q}"
        ;;
    java) need_java && sdk/java/check.sh executor ;;
    python) echo "env PYTHONPATH=${PWD@Q}/sdk/python/src python ${PWD@Q}/sdk/python/conformance.py" ;;
    esac
}
