#!/bin/sh
# Fill a template from the program's own --help, so the two cannot drift: from_help.sh PROGRAM FILE
# A line "@MANUAL@" becomes roff, a line "@WORDS@" the table that help.awk describes.
set -eu

program=$1
here=$(dirname "$0")
version=$("$program" --version)
overview=$("$program" --help)
commands=$(printf '%s\n' "$overview" | awk '/^ +nyx-dyn [a-z]/ && !seen[$2]++ { print $2 }')

convert() {
    if [ "$1" = words ]; then
        printf '%s\n' "$overview" | awk -v want="$1" -v command=nyx-dyn -f "$here/help.awk"
    fi
    for command in $commands; do
        help=$("$program" "$command" --help)
        printf '%s\n' "$help" | awk -v want="$1" -v command="$command" -f "$here/help.awk"
    done
}

while IFS= read -r line; do
    case $line in
    @MANUAL@) convert manual ;;
    @WORDS@) convert words ;;
    *@VERSION@*) printf '%s\n' "${line%@VERSION@*}${version##* }${line#*@VERSION@}" ;;
    *) printf '%s\n' "$line" ;;
    esac
done <"$2"
