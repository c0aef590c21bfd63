# shellcheck shell=bash
# Runs every check, even after one fails. --fix first applies the formatters.

scripts/need git clang-format-14 clang-tidy-14 libclang-rt-14-dev shellcheck
need_python

fix=false
if [[ ${1:-} == --fix ]]; then
    fix=true
    shift
fi

c=() python=() shell=() go=() java=() console=false sdks=false
while read -r file; do
    [[ -e $file ]] || continue
    [[ $file != sdk/* ]] || sdks=true
    case $file in
    sdk/*.py | sdk/*.go | sdk/*.java) ;;
    *.[ch] | *.cc | *.cpp) c+=("$file") ;;
    *.py) python+=("$file") ;;
    *.sh | dev | .ci/run | scripts/need | packaging/archive/belfry) shell+=("$file") ;;
    *.go) go+=("$file") ;;
    *.java) java+=("$file") ;;
    console/*) console=true ;;
    esac
done < <(git ls-files --cached --others --exclude-standard -- "$@")

if ((${#c[@]} + ${#python[@]} + ${#shell[@]} + ${#go[@]} + ${#java[@]} == 0)) && ! $console && ! $sdks; then
    say "Nothing to check in: $*"
    exit 2
fi

failed=()
# check NAME COMMAND...
check() {
    say "$1"
    "${@:2}" || failed+=("$1")
}

go_is_formatted() {
    ! gofmt -d "$@" 2>&1 | grep .
}

# In the version that the Java SDK's build uses.
google_java_format() {
    local version
    version=$(sed -n '/<googleJavaFormat>/{n;s/[^0-9.]//gp}' sdk/java/pom.xml)
    local jar=${cache:?}/google-java-format-$version-all-deps.jar
    [[ -e $jar ]] || mvn --batch-mode --quiet dependency:copy -DoutputDirectory="$cache" \
        -Dartifact="com.google.googlejavaformat:google-java-format:$version:jar:all-deps"
    java -jar "$jar" "$@"
}

if ((${#c[@]})); then
    ! $fix || clang-format-14 -i "${c[@]}"
    check clang-format clang-format-14 --dry-run --Werror "${c[@]}"
    check layers python scripts/layers.py "${c[@]}"
    check calls python scripts/calls.py src
    configure build/lint
    cmake build/lint >/dev/null # Sees files that are new since the last time.
    check clang-tidy python scripts/tidy.py build/lint "${cache:?}/tidy" "${c[@]}"
fi
if ((${#python[@]})); then
    ! $fix || { ruff check -q --fix-only "${python[@]}" && ruff format -q "${python[@]}"; }
    check "ruff format" ruff format -q --diff "${python[@]}"
    check "ruff check" ruff check -q --output-format concise "${python[@]}"
    mapfile -t typed < <(printf '%s\n' "${python[@]}" | grep -v '^tests/')
    ((${#typed[@]} == 0)) || check mypy mypy --no-error-summary "${typed[@]}"
fi
if ((${#shell[@]})); then
    check shellcheck shellcheck --external-sources "${shell[@]}"
fi
if ((${#go[@]})); then
    scripts/need gofmt=golang-go
    check gofmt go_is_formatted "${go[@]}"
fi
if ((${#java[@]})); then
    scripts/need javac=openjdk-17-jdk-headless mvn=maven
    ! $fix || google_java_format --replace "${java[@]}"
    check google-java-format google_java_format --dry-run --set-exit-if-changed "${java[@]}"
fi
if $sdks; then
    check SDKs bash -euo pipefail -c 'source scripts/common.sh && source scripts/sdk-lint.sh'
fi
if $console && [[ -e console/package.json ]]; then
    scripts/need node=nodejs npm
    [[ console/node_modules/.package-lock.json -nt console/package-lock.json ]] ||
        npm --prefix console ci --silent
    check console npm --prefix console run --silent lint
fi

if ((${#failed[@]})); then
    say "Failed: ${failed[*]}"
    exit 1
fi
