# shellcheck shell=bash
# Debian packages and an archive, in build/packages. They hold what `cmake --install` installs.

scripts/need dpkg-shlibdeps=dpkg-dev strings=binutils gzip
umask 022
build_optimised belfry
# The SDK's place is settled when it is configured, and Debian has a place of its own.
configure build/debian -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_INSTALL_PREFIX=/usr
compile build/debian libbelfry libbelfry_static

version=$(build/belfry --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
libdir=usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
work=$PWD/build/debian/staging
rm -rf "$work" build/packages
mkdir -p "$work/debian" build/packages
touch "$work/debian/control" # dpkg-shlibdeps wants one.

# stage BUILD_FOLDER COMPONENT PACKAGE
stage() {
    DESTDIR=$work/$3 cmake --install "$1" --prefix /usr --component "$2" --strip >/dev/null
}

libraries_of() (
    cd "$work" || exit
    find "$1" -type f \( -path '*/bin/*' -o -name '*.so.*' \) -exec dpkg-shlibdeps -O --warnings=0 {} + |
        sed 's/^shlibs:Depends=//'
)

# The paths of the libraries that the program loads on first use. It has their names as texts.
loaded_later() {
    local program=build/belfry name
    strings --data "$program" | grep -xE 'lib[-+_.[:alnum:]]+\.so\.[0-9]+' | sort -u |
        grep -vxFf <(objdump -p "$program" | awk '$1 == "NEEDED" { print $2 }') |
        while read -r name; do
            realpath --canonicalize-existing --no-symlinks "/$libdir/$name" || exit
        done
}

# packages_of PATH... dpkg knows some libraries by their old place, outside /usr.
packages_of() {
    local names=("${@##*/}")
    dpkg-query --search "${names[@]/#/*/${libdir##*/}/}" | grep -v '^diversion ' | cut -d: -f1 | sort -u
}

seal() {
    local root=$work/$1 libraries
    mkdir -p "$root/DEBIAN"
    libraries=$(libraries_of "$1")
    cp packaging/debian/"$1"/* "$root/DEBIAN"
    sed -i "s/@libraries@/$libraries/; s/@loaded_later@/$recommended/; s/@version@/$version/" \
        "$root/DEBIAN/control"
    cat >>"$root/DEBIAN/control" <<END
Version: $version
Architecture: $architecture
Priority: optional
Maintainer: ${DEBFULLNAME:-Local build} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root" | cut -f1)
END
    (cd "$root" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$root" build/packages >/dev/null
}

# The program's package, with every library that it may load. So it needs nothing of the system's.
make_archive() {
    local name libraries package
    name=belfry-$version-linux-$(uname -m)
    local top=$work/$name
    local own=$top/lib/belfry notices=$top/share/doc/belfry/libraries
    cp -a "$work/belfry/usr" "$top"
    mkdir -p "$own/mariadb" "$notices"
    mv "$top/bin/belfry" "$own/program"
    install packaging/archive/belfry "$top/bin"
    # MySQL 8 signs in through one of these.
    cp "/$libdir"/libmariadb3/plugin/*.so "$own/mariadb"

    # The C library loads libgcc_s when a thread is cancelled.
    local wanted=("${later[@]}" "/$libdir/libgcc_s.so.1")
    printf '%s\n' "${wanted[@]}" >"$work/libraries"
    ldd "$own/program" "$own"/mariadb/* "${wanted[@]}" | grep -oP '/\S+(?= \(0x)' >>"$work/libraries"
    mapfile -t libraries < <(awk -F/ '!seen[$NF]++' "$work/libraries")
    install -m 644 "${libraries[@]}" "$own"
    mv "$own"/ld-* "$own/belfry"
    chmod 755 "$own/belfry"

    packages_of "${libraries[@]}" >"$work/bundled"
    while read -r package; do
        dpkg-query --show "$package:$architecture" >>"$notices/versions.txt"
        cp "/usr/share/doc/$package/copyright" "$notices/$package.copyright"
    done <"$work/bundled"
    tar --create --gzip --owner=0 --group=0 --file "build/packages/$name.tar.gz" -C "$work" "$name"
}

loaded_later >"$work/later"
mapfile -t later <"$work/later"
recommended=$(packages_of "${later[@]}" | paste -sd, | sed 's/,/, /g')

stage build program belfry
install -D -m 640 -t "$work/belfry/etc/belfry" packaging/config/belfry.yaml
install -m 644 -t "$work/belfry/etc/belfry" packaging/config/agent.yaml
gzip -9n "$work"/belfry/usr/share/man/man1/*
mv "$work"/belfry/usr/share/zsh/{site-functions,vendor-completions}

stage build/debian sdk libbelfry-dev
strip --strip-debug "$work/libbelfry-dev/$libdir/libbelfry.a"
mkdir -p "$work"/libbelfry0/{DEBIAN,"$libdir"}
mv "$work/libbelfry-dev/$libdir"/libbelfry.so.* "$work/libbelfry0/$libdir"
echo "libbelfry 0 libbelfry0 (>= $version)" >"$work/libbelfry0/DEBIAN/shlibs"

for package in belfry libbelfry0 libbelfry-dev; do
    seal "$package"
done
make_archive
say Built build/packages/*
