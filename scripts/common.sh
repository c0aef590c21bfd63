# shellcheck shell=bash
# What the parts of ./dev share. They all run in the top folder.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/belfry

say() {
    printf '==> %s\n' "$*" >&2
}

need_compiler() {
    scripts/need cc=gcc /usr/include/stdio.h=libc6-dev cmake ninja=ninja-build pkg-config ccache \
        node=nodejs npm \
        glib-2.0.pc=libglib2.0-dev jansson.pc=libjansson-dev yaml-0.1.pc=libyaml-dev \
        libevent.pc=libevent-dev openssl.pc=libssl-dev libcurl.pc=libcurl4-openssl-dev \
        libsodium.pc=libsodium-dev sqlite3.pc=libsqlite3-dev libpq.pc=libpq-dev \
        libmariadb.pc=libmariadb-dev cmocka.pc=libcmocka-dev libical.pc=libical-dev \
        libarchive.pc=libarchive-dev \
        /usr/include/zookeeper/zookeeper.h=libzookeeper-mt-dev \
        cjose.pc=libcjose-dev ldap.pc=libldap-dev \
        /usr/include/http_parser.h=libhttp-parser-dev /usr/share/zoneinfo/UTC=tzdata
}

# Puts the pinned Python tools first on PATH.
need_python() {
    local venv=$cache/venv stamp
    stamp=$venv/installed-$(cksum <scripts/requirements.txt | cut -d' ' -f1)
    if [[ ! -e $stamp ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || scripts/need python3-venv
        say "Installing Python tools in $venv"
        mkdir -p "$cache"
        flock "$cache" python3 -m venv "$venv"
        flock "$cache" "$venv/bin/pip" install -q --disable-pip-version-check \
            -r scripts/requirements.txt
        touch "$stamp"
    fi
    export PATH=$venv/bin:$PATH
}

# configure FOLDER CMAKE_OPTION...
configure() {
    need_compiler
    [[ -e $1/build.ninja ]] ||
        cmake -S . -B "$@" -GNinja -DBELFRY_TESTS=ON -DCMAKE_C_COMPILER_LAUNCHER=ccache >/dev/null
}

# compile FOLDER [TARGET...]. Relative paths let every clone share one compiler cache.
compile() {
    say "Building in $1"
    CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 ninja --quiet -C "$@"
}

# build_optimised TARGET...
build_optimised() {
    configure build -DCMAKE_BUILD_TYPE=RelWithDebInfo
    compile build "$@"
}

# build_sanitized [TARGET...]
build_sanitized() {
    configure build/sanitized -DBELFRY_SANITIZE=address,undefined '-DCMAKE_C_FLAGS=-O1 -g1'
    compile build/sanitized "$@"
}
