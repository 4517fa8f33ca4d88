#!/bin/sh
# usage: embed.sh SYMBOL NAME=PATH...
# Prints the C for a list of embedded_file. The assembler reads the files themselves.
set -eu
symbol=$1
shift
echo '#include "server/embedded.h"'
rows=
index=0
for each; do
    index=$((index + 1))
    printf '__asm__(".pushsection .rodata\\nfile_%d: .incbin \\"%s\\"\\n.byte 0\\n.popsection");\n' $index "${each#*=}"
    printf 'extern const char file_%d[] __attribute__((visibility("hidden"))); // %s\n' $index "$(cksum <"${each#*=}")"
    rows="$rows{\"${each%%=*}\", file_$index, $(wc -c <"${each#*=}")}, "
done
echo "const embedded_file $symbol[] = {$rows{0}};"
