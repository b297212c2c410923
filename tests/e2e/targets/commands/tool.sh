#!/bin/sh
# tool.sh ACTION TEXT
case $1 in
eval) eval "echo hello $2" ;;
eval-quoted) eval "echo 'hello $2'" ;;
shell) sh -c "echo hello $2" ;;
cat) cat "notes/$2" ;;
write) echo hello >"notes/$2" ;;
plain) printf '%s\n' "$2" | grep -e "$2" ;;
effects)
    echo new >"made.$$"
    echo more >>notes/a.txt
    rm images/a.txt
    mktemp
    sleep 20 &
    sleep 0.1
    sh -c "echo $TOKEN $PASSED $2"
    ;;
leak)
    printf %s "$TOKEN" | base64
    echo "bad token $TOKEN"
    exit 1
    ;;
esac
exit 0
