# The same hashes from every compiler, CPU and thread count. Each variant is a build of its own.
PINNING := $(BUILD)/determinism

VARIANTS ?= gcc-O0 clang-O0 aarch64 tsan gcc-O3 clang-O3 $(if $(filter avx512,$(LEVELS)),simde)
VARIANT_gcc-O0 := CC=gcc CFLAGS=-O0
VARIANT_gcc-O3 := CC=gcc CFLAGS=-O3
VARIANT_clang-O0 := CC=clang CFLAGS=-O0
VARIANT_clang-O3 := CC=clang CFLAGS=-O3
VARIANT_aarch64 := CC=aarch64-linux-gnu-gcc CFLAGS=-O2 LDFLAGS=-static
VARIANT_simde := CC=gcc CFLAGS='-O1 -include tests/determinism/emulated_avx512.h' LEVEL_avx512='-DORR_LANES=16 -mavx2'
VARIANT_tsan := CC=gcc CFLAGS='-O1 -g1 -fsanitize=thread' $(PINNING)/tsan/orrery

$(PINNING)/driver: $(call objects_of,$(addprefix tests/,determinism/driver.c determinism/crew.c engine/chaos.c \
		engine/support.c)) $(ENGINE_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -pthread -lm

$(PINNING)/freeze: $(call objects_of,tests/determinism/freeze.c tests/engine/support.c) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $(LIBRARY_LIBS)

variant-%:
	@echo "building $*"
	@$(MAKE) --silent BUILD=$(PINNING)/$* $(VARIANT_$*) $(PINNING)/$*/determinism/driver

# Debian's own Python is the one that has the msgpack package.
determinism:
	@$(MAKE) $(JOBS) --silent $(PINNING)/freeze $(VARIANTS:%=variant-%)
	@python3 tests/determinism/compare.py $(BUILD) $(VARIANTS)
	$(if $(filter tsan,$(VARIANTS)),@/usr/bin/python3 tests/determinism/races.py $(PINNING)/tsan/orrery)

pin: $(PINNING)/driver $(PINNING)/freeze
	@python3 tests/determinism/worlds.py $(BUILD)
	@cat tests/pins.txt

.PHONY: determinism pin
