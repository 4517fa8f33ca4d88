#!/bin/sh
# Installs the system packages that Orrery needs and this machine lacks. With --lint, also the linters.
set -eu

missing=
need_command() { command -v "$1" >/dev/null 2>&1 || missing="$missing $2"; }
need_header() { echo "#include <$1>" | ${CC:-cc} -E -x c - >/dev/null 2>&1 || missing="$missing $2"; }

need_command "${CC:-cc}" gcc
need_command ar binutils
need_command pkg-config pkg-config
need_header stdio.h libc6-dev
need_header cglm/version.h libcglm-dev
need_header criterion/criterion.h libcriterion-dev
need_header msgpack.h libmsgpack-dev
need_header uv.h libuv1-dev
need_header xxhash.h libxxhash-dev
need_header yajl/yajl_parse.h libyajl-dev
need_header zstd.h libzstd-dev
/usr/bin/python3 -c 'import msgpack' 2>/dev/null || missing="$missing python3-msgpack" # examples/watch.py
if [ "${1:-}" = --lint ]; then
    need_command clang-format clang-format
    need_command clang-tidy clang-tidy
    need_command mypy mypy
fi

if [ -n "$missing" ]; then
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    if ! command -v apt-get >/dev/null 2>&1 || ! command -v ${sudo:-id} >/dev/null 2>&1; then
        echo "Install these, or what your system calls them, and then run make again:$missing" >&2
        exit 1
    fi
    echo "Installing:$missing"
    $sudo apt-get update -qq || echo "Going on with the package lists that are here." >&2
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

# Debian does not package ruff.
tools=build/tools
if [ "${1:-}" = --lint ] && ! command -v ruff >/dev/null 2>&1 && [ ! -x $tools/bin/ruff ]; then
    if command -v micromamba >/dev/null 2>&1; then
        micromamba create --quiet --yes --prefix "$PWD/$tools" --channel conda-forge ruff
    elif ! { python3 -m venv $tools && $tools/bin/pip install --quiet ruff; }; then
        echo "Install ruff, and then run make again." >&2
        exit 1
    fi
fi
