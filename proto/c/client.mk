# make client          builds build/liborrery-client.a, which holds no engine
# make install-client  installs it, its headers and orrery-client.pc under PREFIX (/usr/local)
PREFIX ?= /usr/local
CLIENT_SOURCES := $(wildcard proto/c/*.c lib/schema/*.c) proto/codec.c $(addprefix proto/packed/,block.c decoder.c) \
	$(addprefix lib/base/,arena.c error.c index.c memory.c sort.c)
CLIENT_HEADERS := proto/c/orrery/client.h $(addprefix lib/include/orrery/,agent.h body.h common.h) \
	lib/base/arena.h lib/schema/value.h lib/schema/writer.h
CLIENT_RELEASE = $(shell sed -n 's/^\#define ORR_RELEASE "\(.*\)"/\1/p' lib/include/orrery/common.h)

client: $(BUILD)/liborrery-client.a
$(BUILD)/liborrery-client.a: $(call objects_of,$(CLIENT_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

install-client: client
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(BUILD)/liborrery-client.a
	for header in $(CLIENT_HEADERS); do \
		install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/orrery-client/$$(basename $$(dirname $$header))" $$header || exit; \
	done
	mkdir -p "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	sed 's|@PREFIX@|$(PREFIX)|; s|@RELEASE@|$(CLIENT_RELEASE)|' proto/c/orrery-client.pc.in \
		>"$(DESTDIR)$(PREFIX)/lib/pkgconfig/orrery-client.pc"

# The tests run the example, built as a user would build it: from an installed copy, and nothing else.
CLIENT_TRIAL = $(abspath $(BUILD)/client-trial)
$(BUILD)/watch: examples/watch.c $(BUILD)/liborrery-client.a proto/c/orrery-client.pc.in
	@$(MAKE) --silent install-client PREFIX="$(CLIENT_TRIAL)" DESTDIR=
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< $$(pkg-config --cflags --libs "$(CLIENT_TRIAL)/lib/pkgconfig/orrery-client.pc")
test-c: $(BUILD)/watch

$(BUILD)/obj/examples/watch.o $(BUILD)/tidy/examples/watch.c.ok: private CPPFLAGS += -Iproto/c

.PHONY: client install-client
