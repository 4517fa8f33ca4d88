#!/bin/sh
# Prints Orrery's licence, and those of the npm packages that are built into it. It fails if they are missing,
# since the program then has no viewer.
set -eu
cat LICENSE
for package in @msgpack/msgpack gl-matrix; do
    if [ ! -d node_modules/$package ]; then
        echo "The viewer needs the npm package $package: run make setup first" >&2
        exit 1
    fi
    printf '\nThe viewer includes %s:\n\n' $package
    cat node_modules/$package/LICENSE*
done
