# The browser viewer: built into the program, linted and tested. Building runs no JavaScript: the files go in as they
# are, and the import map of index.html says where. Without the npm packages, the page asks for `make setup`.
web_files = $(foreach path,$(sort $(wildcard $(addprefix $(2)/,$(3)))),$(1)$(path:$(2)/%=%)=$(path))
$(call embed,viewer_files,\
	$(call web_files,,viewers/web,*.html *.css *.svg *.js */*.js) \
	$(call web_files,client/,proto/js,*.js) \
	$(call web_files,lib/gl-matrix/,node_modules/gl-matrix/esm,*.js) \
	$(call web_files,lib/msgpack/,node_modules/@msgpack/msgpack/dist.esm,*.mjs utils/*.mjs))

NEED_NPM_TOOLS = @[ -e node_modules/playwright-core ] || { echo "The JavaScript tools are missing: run make setup" >&2; exit 1; }

# Every tests/*/*.test.js, one file at a time. JS_TESTS=... picks some.
JS_TESTS ?= $(sort $(wildcard tests/*/*.test.js))
test: $(if $(ARGS),,test-js)
test-js: all
	$(NEED_NPM_TOOLS)
	$(if $(JS_TESTS),ORRERY=$(abspath $(BUILD)/orrery) node --test --test-concurrency=1 --test-reporter=spec $(JS_TESTS))

bench-viewer: all
	$(NEED_NPM_TOOLS)
	ORRERY=$(abspath $(BUILD)/orrery) node bench/viewer.js $(ARGS)

lint-all: lint-js
lint-js:
	$(NEED_NPM_TOOLS)
	node_modules/.bin/eslint --max-warnings 0 .
	node_modules/.bin/tsc

.PHONY: test-js bench-viewer lint-js
