# What `make fuzz` needs; make/setup.sh sources this.
if wants --fuzz; then
    need_command clang clang
    ls "$(clang -print-runtime-dir 2>/dev/null)"/libclang_rt.fuzzer-*.a >/dev/null 2>&1 || missing="$missing libclang-rt-dev"
fi
