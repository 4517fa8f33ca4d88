#!/bin/sh
# usage: make-root.sh PROGRAM FOLDER
# Makes FOLDER/root, which is all that the image holds: the program, the libraries that it loads and their
# licences. FOLDER/data is the empty folder for its state.
set -eu
umask 022
program=$1 root=$2/root
mkdir -p "$2/data" "$root/etc"
install -D -s "$program" "$root/usr/bin/orrery"
for library in $(ldd "$program" | grep -o '/[^ ]*'); do
    install -D "$library" "$root$library"
    package=$(dpkg-query -S "*/${library##*/}" | sed 's/:.*//; q')
    install -D -m 644 "/usr/share/doc/$package/copyright" "$root/usr/share/doc/$package/copyright"
done
mkdir -p "$root/usr/share/doc/orrery"
sh packaging/licences.sh >"$root/usr/share/doc/orrery/copyright"
echo 'orrery:x:65532:65532::/data:' >"$root/etc/passwd"
