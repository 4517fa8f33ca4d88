# make viewer-d3d11    cross-builds build/orrery-viewer.exe with mingw-w64; `make setup-d3d11` first
# make test-d3d11      runs it under Wine against the daemon
# make client-windows  cross-builds the C client alone, as build/windows/liborrery-client.a
MINGW ?= x86_64-w64-mingw32
MINGW_ROOT ?= /usr/$(MINGW)
WINDOWS := $(BUILD)/windows
VIEWER_PLAIN_SOURCES := $(wildcard viewers/d3d11/*.c)
VIEWER_WINDOWS_SOURCES := $(wildcard viewers/d3d11/windows/*.c)
VIEWER_SOURCES := $(VIEWER_PLAIN_SOURCES) $(VIEWER_WINDOWS_SOURCES) $(CLIENT_SOURCES) lib/base/geometry.c

# All that has no Windows in it is tested by Criterion.
$(BUILD)/tests: $(call objects_of,$(VIEWER_PLAIN_SOURCES))

# These libraries are used as headers alone, which are the same for every system. The cross compiler is shown them, and
# nothing else of this system's.
HOST_HEADERS ?= /usr/include
$(WINDOWS)/include:
	@mkdir -p $@
	@ln -sf $(addprefix $(HOST_HEADERS)/,cglm msgpack stb xxhash.h) $@

WINDOWS_FLAGS = -std=gnu11 -I. -Ilib -Ilib/include -isystem $(WINDOWS)/include $(WARNINGS) \
	-DUNICODE -DWIN32_LEAN_AND_MEAN -D_WIN32_WINNT=0x0A00 -D__USE_MINGW_ANSI_STDIO=1
WINDOWS_CFLAGS ?= -O2 $(filter -Werror,$(CFLAGS))

# gcc checks formats against Microsoft's printf, and not mingw's, which is the one that is linked.
$(WINDOWS)/%.o: %.c viewers/d3d11/d3d11.mk | $(WINDOWS)/include
	@mkdir -p $(@D)
	$(MINGW)-gcc $(WINDOWS_FLAGS) -Wno-format $(WINDOWS_CFLAGS) -MMD -MP -c $< -o $@

$(WINDOWS)/resources.o: $(addprefix viewers/d3d11/windows/,viewer.rc viewer.manifest shader.hlsl)
	@mkdir -p $(@D)
	$(MINGW)-windres $< $@

$(BUILD)/orrery-viewer.exe $(WINDOWS)/faulty-viewer.exe: $(VIEWER_SOURCES:%.c=$(WINDOWS)/%.o) $(WINDOWS)/resources.o
	@$(MINGW)-gcc -municode -static -s -o $@ $^ $(WRAPPED) -ld3d11 -ld3dcompiler -ldxguid -lgdi32 -lws2_32

$(WINDOWS)/faulty-viewer.exe: $(WINDOWS)/tests/d3d11/wine/faults.o
$(WINDOWS)/faulty-viewer.exe: WRAPPED := -Wl,--wrap=D3D11CreateDevice,--wrap=device_present

viewer-d3d11: $(BUILD)/orrery-viewer.exe

client-windows: $(WINDOWS)/liborrery-client.a
$(WINDOWS)/liborrery-client.a: $(CLIENT_SOURCES:%.c=$(WINDOWS)/%.o)
	@rm -f $@
	@$(MINGW)-ar qcs $@ $^

test-d3d11: all viewer-d3d11 $(WINDOWS)/faulty-viewer.exe
	$(NEED_NPM_TOOLS)
	ORRERY=$(abspath $(BUILD)/orrery) WINEPREFIX=$(abspath $(BUILD)/wine) \
		node --test --test-timeout=900000 --test-reporter=spec $(ARGS) tests/d3d11/wine/viewer.test.js

lint-all: lint-d3d11
lint-d3d11: $(patsubst %,$(WINDOWS)/%.ok,$(VIEWER_WINDOWS_SOURCES) proto/c/socket.c tests/d3d11/wine/faults.c)

$(WINDOWS)/%.c.ok: %.c $(WINDOWS)/%.o .clang-tidy
	clang-tidy --quiet --header-filter='^(\./)?viewers/' $< -- --target=$(MINGW) --sysroot=$(MINGW_ROOT) $(WINDOWS_FLAGS) -fno-caret-diagnostics
	@touch $@

-include $(wildcard $(VIEWER_SOURCES:%.c=$(WINDOWS)/%.d))
.PHONY: viewer-d3d11 client-windows test-d3d11 lint-d3d11
