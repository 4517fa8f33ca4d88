# make bench-snapshots measures the bytes, the errors and the cost of packed snapshots.
SNAPSHOT_SOURCES := proto/codec.c $(wildcard proto/packed/*.c) $(filter-out %/feed.c,$(wildcard server/stream/*.c))

$(BUILD)/bench/snapshots: $(call objects_of,bench/snapshots.c server/net/blob.c $(SNAPSHOT_SOURCES)) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) $(SERVER_LIBS)

bench-snapshots: $(BUILD)/bench/snapshots
	@python3 bench/snapshots.py $<

.PHONY: bench-snapshots
