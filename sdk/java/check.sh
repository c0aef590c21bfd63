#!/usr/bin/env bash
# The Java SDK's checks. They need Maven, and JDK 17 or later.
#   lint      google-java-format, javac's warnings and Error Prone
#   format    applies the formatter
#   test      every test; $BELFRY_TEST_BINARY names the `belfry` for those that need a node
#   executor  builds the conformance suite's program, and prints its command
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
export MAVEN_OPTS=${MAVEN_OPTS:--XX:TieredStopAtLevel=1 -XX:+UseSerialGC}

maven() {
    mvn --batch-mode --no-transfer-progress --file "$here" "$@"
}

case ${1:-} in
lint)
    maven --quiet --non-recursive spotless:check
    # Error Prone works inside the compiler.
    for package in api code comp file main model parser processing tree util; do
        MAVEN_OPTS+=" --add-opens=jdk.compiler/com.sun.tools.javac.$package=ALL-UNNAMED"
    done
    maven --activate-profiles all,lint -Dorg.slf4j.simpleLogger.defaultLogLevel=warn test-compile "${@:2}"
    ;;
format)
    maven --quiet --non-recursive spotless:apply
    ;;
test)
    BELFRY_TEST_BINARY=$(realpath "${BELFRY_TEST_BINARY:?must name the belfry program}")
    maven --activate-profiles all verify "${@:2}"
    ;;
executor)
    maven --quiet --activate-profiles all --projects tests/conformance --also-make \
        -Dmaven.test.skip package >&2
    echo "java -XX:+UseSerialGC -jar $here/tests/conformance/target/conformance.jar"
    ;;
*)
    echo "usage: $0 lint|format|test|executor" >&2
    exit 2
    ;;
esac
