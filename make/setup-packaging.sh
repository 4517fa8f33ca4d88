# What `make deb` and `make test-packaging` need; make/setup.sh sources this.
case " ${GOALS-} " in *" deb "*) need_command dpkg-shlibdeps dpkg-dev ;; esac

tools=build/tools

# Installing the package that has promtool would start a Prometheus server, so it is only unpacked.
after_packages_promtool() {
    mkdir -p $tools/bin
    apt-cache show prometheus >/dev/null 2>&1 || $sudo apt-get update -qq
    (cd $tools && apt-get download -qq prometheus)
    dpkg-deb --fsys-tarfile $tools/prometheus_*.deb | tar -x -C $tools --strip-components 2 ./usr/bin/promtool
    rm $tools/prometheus_*.deb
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
