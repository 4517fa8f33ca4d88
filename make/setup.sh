#!/bin/sh
# Installs the system packages that Orrery needs and this machine lacks. With --lint, also the linters.
set -eu

missing=
has() { command -v "$1" >/dev/null 2>&1; }
need_command() { has "$1" || missing="$missing $2"; }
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

# Debian does not package ruff, so it goes under build/, from conda-forge or else with pip.
tools=build/tools
ruff_from=
if [ "${1:-}" = --lint ]; then
    need_command clang-format clang-format
    need_command clang-tidy clang-tidy
    need_command mypy mypy
    if ! has ruff && [ ! -x $tools/bin/ruff ]; then
        if has micromamba; then ruff_from=conda; else ruff_from=pip; fi
    fi
    [ "$ruff_from" != pip ] || python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv"
fi

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
if ! has apt-get || ! has ${sudo:-id}; then
    [ -z "$missing" ] || {
        echo "Install these, or what your system calls them, and then run make again:$missing" >&2
        exit 1
    }
else
    # Only examples/watch.py needs this, so it holds nobody up who cannot install it.
    /usr/bin/python3 -c 'import msgpack' 2>/dev/null || missing="$missing python3-msgpack"
fi

if [ -n "$missing" ]; then
    echo "Installing:$missing"
    $sudo apt-get update -qq || echo "Going on with the package lists that are here." >&2
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

case $ruff_from in
conda) micromamba create --quiet --yes --prefix "$PWD/$tools" --channel conda-forge ruff ;;
pip) python3 -m venv $tools && $tools/bin/pip install --quiet ruff ;;
esac
