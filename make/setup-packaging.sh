# What `make deb` and `make test-packaging` need; make/setup.sh sources this.
case " ${GOALS-} " in *" deb "*) need_command dpkg-shlibdeps dpkg-dev ;; esac

tools=build/tools

# unpack_tool PACKAGE PATH: takes one program out of a package, without installing that.
unpack_tool() {
    mkdir -p $tools/bin
    apt-cache show "$1" >/dev/null 2>&1 || $sudo apt-get update -qq
    (cd $tools && apt-get download -qq "$1")
    dpkg-deb --fsys-tarfile "$tools/$1"_*.deb | tar -x -C $tools/bin --strip-components 3 "$2"
    rm "$tools/$1"_*.deb
}

# Installing the package that has promtool would start a Prometheus server.
after_packages_promtool() {
    unpack_tool prometheus ./usr/bin/promtool
}

if wants --packaging; then
    need_command dpkg-shlibdeps dpkg-dev
    need_command systemd-analyze systemd
    need_command groff groff-base
    need_command zsh zsh
    need_command fish fish
    for module in jsonschema pip setuptools wheel yaml; do
        /usr/bin/python3 -c "import $module" 2>/dev/null || missing="$missing python3-$module"
    done
    has promtool || [ -x $tools/bin/promtool ] || later="$later promtool"
fi
