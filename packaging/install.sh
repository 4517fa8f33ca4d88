#!/bin/sh
# usage: install.sh install|uninstall, from make/packaging.mk, which sets the variables.
# One list of files serves both, so that they cannot differ.
set -eu
umask 022
action=$1
share=$PREFIX/share
docs=$share/doc/orrery

# make_file PATH COMMAND...: the file is what the command prints.
make_file() {
    file=$DESTDIR$1
    shift
    rm -f "$file"
    if [ "$action" = install ]; then
        mkdir -p "${file%/*}"
        "$@" >"$file"
    fi
}

copy() { make_file "$2" cat "$1"; }

link() {
    rm -f "$DESTDIR$2"
    [ "$action" != install ] || ln -s "$1" "$DESTDIR$2"
}

fill_in() {
    sed -e "s|@PREFIX@|$PREFIX|; s|@LIBDIR@|$LIBDIR|; s|@SYSCONFDIR@|$SYSCONFDIR|" \
        -e "s|@RELEASE@|$RELEASE|; s|@LIBRARY_LIBS@|$LIBRARY_LIBS|" "$1"
}

make_file "$docs/copyright" sh packaging/licences.sh
copy "$BUILD/orrery" "$PREFIX/bin/orrery"
[ "$action" != install ] || chmod 755 "$DESTDIR$PREFIX/bin/orrery"

copy "$BUILD/package/liborrery.a" "$LIBDIR/liborrery.a"
copy "$BUILD/package/liborrery.so.$RELEASE" "$LIBDIR/liborrery.so.$RELEASE"
link "liborrery.so.$RELEASE" "$LIBDIR/$SONAME"
link "$SONAME" "$LIBDIR/liborrery.so"
make_file "$LIBDIR/pkgconfig/orrery.pc" fill_in packaging/orrery.pc.in
for header in lib/include/*.h lib/include/orrery/*.h; do copy "$header" "$PREFIX/${header#lib/}"; done

make_file "$share/man/man1/orrery.1" "$BUILD/orrery" generate man
make_file "$share/bash-completion/completions/orrery" "$BUILD/orrery" generate bash
[ "$PREFIX" = /usr ] && [ -e /etc/debian_version ] && zsh_folder=vendor-completions || zsh_folder=site-functions
make_file "$share/zsh/$zsh_folder/_orrery" "$BUILD/orrery" generate zsh
make_file "$share/fish/vendor_completions.d/orrery.fish" "$BUILD/orrery" generate fish
make_file "$share/orrery/scene.schema.json" "$BUILD/orrery" generate schema
copy packaging/grafana/orrery.json "$share/orrery/grafana.json"

for page in README.md docs/*.* proto/*.md; do copy "$page" "$docs/$page"; done

make_file "$UNITDIR/orrery.service" fill_in packaging/systemd/orrery.service.in
copy packaging/systemd/sysusers.conf "$PREFIX/lib/sysusers.d/orrery.conf"
# Settings that someone has changed are neither replaced nor removed.
config=$SYSCONFDIR/orrery/config.json
if [ ! -e "$DESTDIR$config" ] || cmp -s packaging/config.json "$DESTDIR$config"; then
    copy packaging/config.json "$config"
fi

if [ "$action" = uninstall ]; then
    for folder in "$PREFIX/include/orrery" "$share/orrery" "$docs" "$SYSCONFDIR/orrery"; do
        [ ! -d "$DESTDIR$folder" ] || find "$DESTDIR$folder" -type d -empty -delete
    done
fi
# The loader finds a new library only through its cache.
if [ -z "$DESTDIR" ] && [ "$(id -u)" = 0 ]; then
    case $LIBDIR in /usr/*) PATH=$PATH:/sbin ldconfig ;; esac
fi
