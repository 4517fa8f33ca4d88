# What the browser viewer needs; make/setup.sh sources this. The program has two npm packages built into it.
# The tests and the lint need more, which `make setup run` goes without.
need_command node nodejs
need_command npm npm
case ${GOALS-} in
run | all | install | deb | "all run" | "all install") npm_flags=--omit=dev npm_witness=node_modules/gl-matrix ;;
*)
    npm_flags=--include=dev npm_witness=node_modules/playwright-core
    [ -n "${CHROMIUM-}" ] || has chromium-browser || has google-chrome || need_command chromium chromium
    ;;
esac

after_packages_web() {
    if [ ! -e $npm_witness ] || [ package-lock.json -nt node_modules/.package-lock.json ]; then
        npm ci $npm_flags --ignore-scripts --no-audit --no-fund --loglevel=error
    fi
}
later="$later web"
