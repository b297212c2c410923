#!/bin/sh
# Pack the tree in WORK/root as a .deb, with no need for root: build.sh WORK OUTPUT LIBRARY...
# Each LIBRARY is a pkg-config name of one that the program may link or load.
set -eu
umask 022

here=$(cd "$(dirname "$0")" && pwd)
output=$(cd "$2" && pwd)
cd "$1"
shift 2
program=root/usr/bin/nyx-dyn

command -v dpkg-shlibdeps >/dev/null || {
    echo "'make deb' needs the dpkg-dev package." >&2
    exit 1
}

strip --remove-section=.comment "$program"
gzip -9n root/usr/share/man/man1/nyx-dyn.1
mv root/usr/share/doc/nyx-dyn/LICENSE root/usr/share/doc/nyx-dyn/copyright

# dpkg-shlibdeps cannot see dlopen. So it is also shown an empty program that links each library
# whose soname the real one holds.
loaded=
for flag in $(pkg-config --libs-only-l "$@"); do
    library=$($CC -print-file-name="lib${flag#-l}.so")
    soname=$(objdump -p "$library" 2>/dev/null | awk '$1 == "SONAME" { print $2 }')
    if [ -n "$soname" ] && grep -qaF "$soname" "$program"; then
        loaded="$loaded $flag"
    fi
done
mkdir debian root/DEBIAN loader loader/DEBIAN
# shellcheck disable=SC2086 # one word for each flag
echo 'int main(void) { return 0; }' | $CC -x c - -o loader/main -Wl,--no-as-needed $loaded

# It also insists on a source package's control file.
: >debian/control
depends=$(dpkg-shlibdeps --warnings=0 -O "$program" loader/main)

version=$("$program" --version)
sed -e "s/@VERSION@/${version##* }/" \
    -e "s/@ARCHITECTURE@/$(dpkg --print-architecture)/" \
    -e "s/@SIZE@/$(du -sk --apparent-size root/usr | cut -f1)/" \
    -e "s/@DEPENDS@/${depends#shlibs:Depends=}/" "$here/control" >root/DEBIAN/control
(cd root && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
chmod -R u+rwX,go=rX,a-s root
dpkg-deb --root-owner-group --build root "$output"
