#!/bin/sh
# usage: build.sh ROOT RELEASE FOLDER
# Makes FOLDER/orrery_RELEASE_ARCHITECTURE.deb of what `make install` has staged in ROOT.
set -eu
umask 022
root=$(realpath "$1") release=$2 folder=$3
architecture=$(dpkg --print-architecture)
library=$(find "$root" -name "liborrery.so.$release")

strip --strip-unneeded "$root/usr/bin/orrery" "$library"
strip --strip-debug "${library%/*}/liborrery.a"
gzip -9n "$root/usr/share/man/man1/orrery.1"

# dpkg-shlibdeps runs only in what looks like a source package.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/debian" "$root/DEBIAN"
touch "$scratch/debian/control"
depends=$(cd "$scratch" && dpkg-shlibdeps -O "$root/usr/bin/orrery" "$library")

cat >"$root/DEBIAN/control" <<END
Package: orrery
Version: $release
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The Orrery authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: libyajl-dev
Section: games
Priority: optional
Description: headless, deterministic physics and AI server
 The daemon with its browser viewer, and liborrery with its headers.
END
echo /etc/orrery/config.json >"$root/DEBIAN/conffiles"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
(cd "$root" && find lib usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
install packaging/debian/postinst packaging/debian/prerm packaging/debian/postrm "$root/DEBIAN"
dpkg-deb --root-owner-group --build "$root" "$folder/orrery_${release}_$architecture.deb"
