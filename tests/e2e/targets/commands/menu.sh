#!/bin/sh
# menu.sh MODE: asks for a name, and in most modes hands it to a shell.
[ "$1" = piped ] || [ -t 0 ] || exit 2
case $1 in
sized)
    [ "$(stty size)" = "30 100" ] || exit 2
    echo ready
    read -r _ </dev/tty
    [ "$(stty size)" = "40 100" ] || exit 2
    ;;
signalled)
    trap 'asked=1' INT
    echo ready
    until [ "$asked" ]; do sleep 0.01; done
    ;;
silent) exec sleep 20 ;;
esac
printf 'name: '
read -r name
case $1 in
safe) env printf 'hello %s\n' "$name" ;;
*) sh -c "echo hello $name" ;;
esac
echo finished
[ "$1" != safe ] || read -r _
