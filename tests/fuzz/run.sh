#!/bin/sh
# Runs one fuzz target, and prints its counts or what it found.
# usage: run.sh FUZZER TARGET CPU_SECONDS FOLDER
set -eu
export FUZZ_TARGET="$2" FUZZ_SECONDS="$3" FUZZ_FOLDER="$4" UBSAN_OPTIONS=print_stacktrace=1
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=32 # a finding that is run again gives its whole story
mkdir -p "$4/corpus"

if "$1" -dict="$4/words" -artifact_prefix="$4/" -max_len=16384 -timeout=0 -report_slow_units=1000000 -rss_limit_mb=2048 -close_fd_mask=3 \
    -mutate_depth=2 "$4/corpus" >"$4/log" 2>&1; then
    echo "$(grep "^$2: .* of CPU" "$4/log"), $(grep -o 'cov: [0-9]*' "$4/log" | tail -n 1 | cut -d ' ' -f 2) edges"
else
    tail -n 60 "$4/log"
    echo "$2 found a fault. To see it again: FUZZ_TARGET=$2 $1 $(sed -n 's/.*Test unit written to //p' "$4/log")"
    exit 1
fi
