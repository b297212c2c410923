#!/bin/sh
# Install the Debian packages that are missing, saying which: packages.sh PACKAGE[:PROGRAM]...
# A package with a PROGRAM is not needed if that program is on PATH, as Node from nvm is.
set -eu

missing=
for wanted in "$@"; do
    package=${wanted%%:*}
    if [ "$package" != "$wanted" ] && command -v "${wanted#*:}" >/dev/null; then
        continue
    fi
    status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) || status=
    case " $missing " in
    *" $package "*) ;;
    *) [ "$status" = installed ] || missing="$missing $package" ;;
    esac
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed for you."
    echo "You need your system's equivalents of:$missing"
    exit 0
fi

as_root=
if [ "$(id -u)" != 0 ]; then
    as_root=sudo
    command -v sudo >/dev/null || {
        echo "Some packages are missing. As root, run: apt-get install$missing" >&2
        exit 1
    }
fi
echo "Installing:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
