# orrery-other: the program as a release with other physics would be, for the tests of an upgrade.
# Only the files that name the simulation version are compiled again.
VERSIONED_SOURCES := $(shell grep -rl --include='*.c' ORR_SIMULATION_VERSION lib proto server --exclude-dir=node_modules)
VERSIONED_OBJECTS := $(filter $(call objects_of,$(VERSIONED_SOURCES)),$(SERVER_OBJECTS) $(LIBRARY_OBJECTS))

$(BUILD)/obj/%.other.o: %.c make/engine.mk
	@mkdir -p $(@D)
	$(COMPILE) -include tests/determinism/other_version.h -c $< -o $@

$(BUILD)/orrery-other: $(call objects_of,server/main.c tests/determinism/other_physics.c) \
		$(VERSIONED_OBJECTS:.o=.other.o) $(filter-out $(VERSIONED_OBJECTS),$(SERVER_OBJECTS) $(LIBRARY_OBJECTS)) \
		| $(BUILD)/orrery
	@$(LINK) $(BUILD)/embedded/*.o -Wl,--wrap=orr_world_step $(SERVER_LIBS)

test-c: $(BUILD)/orrery-other
