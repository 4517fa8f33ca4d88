# The library, the program and the embedding example.
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# liborrery is the engine and the reading of scenes. The wire and recordings belong to the program.
LIBRARY_OBJECTS := $(ENGINE_OBJECTS) $(call objects_of,$(wildcard lib/formats/*.c))
LIBRARY_LIBS := -lyajl -lm
SERVER_SOURCES := $(sort $(shell find lib/formats/*/ $(wildcard lib/rules) proto server -name '*.c' -not -path '*/node_modules/*'))
SERVER_OBJECTS := $(call objects_of,$(filter-out server/main.c,$(SERVER_SOURCES)))
# msgpack-c changed its name in version 6.
SERVER_LIBS = $(shell pkg-config --libs msgpack-c 2>/dev/null || pkg-config --libs msgpack) -luv -lzstd -pthread \
	-lwslay -lhttp_parser -lnats -lssl -lcrypto $(shell pkg-config --libs lua5.4) $(LIBRARY_LIBS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

all: $(BUILD)/orrery $(BUILD)/liborrery.a $(BUILD)/liborrery.so $(if $(wildcard examples/embed.c),$(BUILD)/embed)

$(BUILD)/liborrery.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/liborrery.so: $(LIBRARY_OBJECTS)
	@$(LINK) -shared $(LIBRARY_LIBS)

$(BUILD)/orrery: $(BUILD)/obj/server/main.o $(SERVER_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) $(SERVER_LIBS)

$(BUILD)/embed: $(BUILD)/obj/examples/embed.o $(BUILD)/liborrery.a
	@$(LINK) $(LIBRARY_LIBS)

SUBCOMMANDS := $(patsubst server/commands/%.c,SUBCOMMAND(%),$(sort $(wildcard server/commands/*.c)))
$(BUILD)/obj/server/main.o $(BUILD)/tidy/server/main.c.ok: private CPPFLAGS += '-DSUBCOMMANDS=$(SUBCOMMANDS)'
$(BUILD)/obj/server/main.o: server/commands

run: all
	$(BUILD)/orrery serve $(ARGS)

clean:
	rm -rf $(BUILD)

.PHONY: all run clean
