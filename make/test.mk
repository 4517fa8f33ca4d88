# The tests: every C file under tests/, but for the programs of `make determinism` and `make fuzz`, goes into one Criterion program.
TEST_OBJECTS := $(call objects_of,$(sort $(shell find tests -name '*.c' -not -path 'tests/determinism/*' -not -path 'tests/fuzz/driver/*' -not -path '*/node_modules/*')))
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer

$(BUILD)/tests: $(TEST_OBJECTS) $(SERVER_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) -Wl,--wrap=aligned_alloc,--wrap=realloc -lcriterion $(SERVER_LIBS)

# They run from the root of the project, and find the program through ORRERY.
test: test-c
test-c: all $(BUILD)/tests
	ORRERY=$(abspath $(BUILD)/orrery) $(BUILD)/tests $(ARGS)

# Without abort_on_error, Criterion passes a test that leaks. Criterion itself leaks if two timeouts differ, so all are 120 s.
sanitize:
	@ASAN_OPTIONS=abort_on_error=1 $(MAKE) $(JOBS) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1 $(SANITIZERS)' test-c

.PHONY: test test-c sanitize
