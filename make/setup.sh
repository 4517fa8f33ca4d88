#!/bin/sh
# Installs the system packages that Orrery needs and this machine lacks.
# --lint, --determinism and --bench each add what the make target of that name needs.
set -eu

missing=
options=" $* "
wants() { case $options in *" $1 "*) ;; *) false ;; esac; }
has() { command -v "$1" >/dev/null 2>&1; }
need_command() { has "$1" || missing="$missing $2"; }
need_header() { echo "#include <$1>" | ${CC:-cc} -E -x c - >/dev/null 2>&1 || missing="$missing $2"; }

need_command "${CC:-cc}" gcc
need_command ar binutils
need_command pkg-config pkg-config
need_command python3 python3
need_header stdio.h libc6-dev
need_header cglm/version.h libcglm-dev
need_header criterion/criterion.h libcriterion-dev
need_header http_parser.h libhttp-parser-dev
need_header lua5.4/lua.h liblua5.4-dev
need_header openssl/ssl.h libssl-dev
need_header stb/stb_image.h libstb-dev
need_header wslay/wslay.h libwslay-dev
need_header msgpack.h libmsgpack-dev
need_header uv.h libuv1-dev
need_header xxhash.h libxxhash-dev
need_header yajl/yajl_parse.h libyajl-dev
need_header zstd.h libzstd-dev

# Debian does not package ruff, so it goes under build/, from conda-forge or else with pip.
ruff=build/ruff
ruff_from=
if wants --lint; then
    need_command clang-format clang-format
    need_command clang-tidy clang-tidy
    need_command mypy mypy
    if ! has ruff && [ ! -x $ruff/bin/ruff ]; then
        if has micromamba; then ruff_from=conda; else ruff_from=pip; fi
    fi
    [ "$ruff_from" != pip ] || python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv"
fi

if wants --determinism; then
    need_command clang clang
    need_command aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
    need_command qemu-aarch64 qemu-user
    need_header simde/simde-arch.h libsimde-dev
    [ -e /usr/aarch64-linux-gnu/lib/libc.a ] || missing="$missing libc6-dev-arm64-cross"
fi

if wants --bench; then
    need_command "${CXX:-g++}" g++
    need_header jansson.h libjansson-dev
    need_header bullet/LinearMath/btScalar.h libbullet-dev
    need_header recastnavigation/DetourStatus.h librecast-dev
fi

# The viewers and the clients each say what they need. They may define after_packages_NAME, and add NAME to `later`.
later=
for part in proto/*/setup.sh viewers/*/setup.sh make/setup-*.sh; do
    [ ! -e "$part" ] || . "./$part"
done

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
if ! has apt-get || ! has ${sudo:-id}; then
    [ -z "$missing" ] || {
        echo "Install these, or what your system calls them, and then run make again:$missing" >&2
        exit 1
    }
else
    # Only the Python client and its tests need this, so it holds up no build where it cannot be installed.
    /usr/bin/python3 -c 'import msgpack' 2>/dev/null || missing="$missing python3-msgpack"
fi

if [ -n "$missing" ]; then
    echo "Installing:$missing"
    $sudo apt-get update -qq || echo "Going on with the package lists that are here." >&2
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

for name in $later; do "after_packages_$name"; done

case $ruff_from in
conda) micromamba create --quiet --yes --prefix "$PWD/$ruff" --channel conda-forge ruff ;;
pip) python3 -m venv $ruff && $ruff/bin/pip install --quiet ruff ;;
esac

# Debian does not package Jolt either.
if wants --bench && [ ! -e build/jolt/include/Jolt ]; then
    micromamba create --quiet --yes --prefix "$PWD/build/jolt" --channel conda-forge jolt-physics=5.5 ||
        echo "The benchmarks will go without Jolt, which comes from conda-forge through micromamba." >&2
fi
