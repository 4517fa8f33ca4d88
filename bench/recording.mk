# The benchmark of recordings: what they cost a tick, how large they are, and how long a seek takes.
$(BUILD)/bench/recording_cost: $(BUILD)/obj/bench/recording_cost.o $(SERVER_OBJECTS) $(LIBRARY_OBJECTS) | $(BUILD)/orrery
	@mkdir -p $(@D)
	@$(LINK) $(BUILD)/embedded/*.o $(SERVER_LIBS)

# Debian's own Python is the one that has the msgpack package.
bench-recording: $(BUILD)/orrery $(BUILD)/bench/recording_cost
	@/usr/bin/python3 bench/recording.py --build $(BUILD) $(ARGS)

.PHONY: bench-recording
