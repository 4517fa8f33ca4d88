# make fuzz: libFuzzer on each parser, under ASan and UBSan. `make setup-fuzz` first.
# FUZZ picks targets and FUZZ_SECONDS is the CPU time of each. A corpus is kept, so a second run goes on from the first.
FUZZ ?= scene commands rig obj map recording state frames http token packed rules
FUZZ_SECONDS ?= 600
FUZZING := $(BUILD)/fuzz

# Only the scalar kernels run, so the others are compiled as quickly as can be.
UNUSED_LEVEL := -DORR_LANES=4 -O0 -g0 -fno-sanitize=all
fuzzer:
	@$(MAKE) $(JOBS) --silent BUILD=$(FUZZING) CC=clang $(foreach level,$(filter-out scalar,$(LEVELS)),LEVEL_$(level)='$(UNUSED_LEVEL)') \
		CFLAGS='-O1 -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link -fsanitize-coverage-allowlist=tests/fuzz/watched.txt' \
		CPPFLAGS=-Wno-unused-command-line-argument $(FUZZING)/fuzzer

$(BUILD)/fuzzer: $(call objects_of,$(filter-out %/seeds.c,$(wildcard tests/fuzz/*.c tests/fuzz/driver/*.c))) $(SERVER_OBJECTS) \
		$(filter-out %/base/arena.o,$(LIBRARY_OBJECTS)) $(BUILD)/embedded/built_in_scenes.o $(BUILD)/embedded/viewer_files.o
	@$(LINK) -fsanitize=fuzzer -Wl,--wrap=orr_simd_best,--wrap=orr_read_bindings,--wrap=orr_read_struct,--wrap=orr_unpack_struct $(SERVER_LIBS)

fuzz: $(FUZZ:%=fuzz-%)
$(FUZZ:%=fuzz-%): fuzz-%: fuzzer
	@sh tests/fuzz/run.sh $(FUZZING)/fuzzer $* $(FUZZ_SECONDS) $(FUZZING)/$*

.PHONY: fuzz fuzzer $(FUZZ:%=fuzz-%)
