#!/bin/sh
# Print C source that compiles files into the program: embed.sh NAME=FILE...
set -eu

echo '#include "base/assets.h"'
index=0
for pair in "$@"; do
    printf '__asm__(".pushsection .rodata\\nasset_%d: .incbin \\"%s\\"\\nasset_%d_end: .popsection");\n' \
        "$index" "${pair#*=}" "$index"
    printf 'extern const char asset_%d[], asset_%d_end[];\n' "$index" "$index"
    index=$((index + 1))
done

echo 'const asset assets[] = {'
index=0
for pair in "$@"; do
    printf '    {"%s", asset_%d, asset_%d_end},\n' "${pair%%=*}" "$index" "$index"
    index=$((index + 1))
done
echo '    {0},'
echo '};'
