# make install         installs under PREFIX, staged in DESTDIR if that is given; `make uninstall` undoes it
# make deb             builds a Debian package in build/
# make test-packaging  checks them, and the service and container files; `make setup-packaging` first
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
OBJCOPY ?= objcopy

RELEASE := $(shell sed -n 's/.*define ORR_RELEASE "\(.*\)"/\1/p' lib/include/orrery/common.h)
# Until 1.0, each minor release may change the layout of the public structs.
SONAME := liborrery.so.$(if $(filter 0.%,$(RELEASE)),$(basename $(RELEASE)),$(firstword $(subst ., ,$(RELEASE))))
PACKAGE := $(BUILD)/package

$(PACKAGE)/liborrery.so.$(RELEASE): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-soname,$(SONAME) $(LIBRARY_LIBS)

# As one object, all but the API can be local to it, and so cannot clash with a program's own names.
$(PACKAGE)/liborrery.a: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D) && rm -f $@
	@$(CC) -r -nostdlib -o $(PACKAGE)/orrery.o $^
	@$(OBJCOPY) --localize-hidden $(PACKAGE)/orrery.o
	@$(AR) qcs $@ $(PACKAGE)/orrery.o

INSTALLER = BUILD='$(BUILD)' DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' LIBDIR='$(LIBDIR)' SYSCONFDIR='$(SYSCONFDIR)' \
	UNITDIR='$(UNITDIR)' RELEASE=$(RELEASE) SONAME=$(SONAME) LIBRARY_LIBS='$(LIBRARY_LIBS)' sh packaging/install.sh

installable: $(BUILD)/orrery $(PACKAGE)/liborrery.so.$(RELEASE) $(PACKAGE)/liborrery.a

install: installable
	@$(INSTALLER) install

uninstall:
	@$(INSTALLER) uninstall

deb: installable
	@rm -rf $(PACKAGE)/root
	@$(MAKE) install DESTDIR=$(PACKAGE)/root PREFIX=/usr LIBDIR=/usr/lib/$$($(CC) -print-multiarch) SYSCONFDIR=/etc \
		UNITDIR=/lib/systemd/system
	@sh packaging/debian/build.sh $(PACKAGE)/root $(RELEASE) $(BUILD)

test-packaging: installable
	BUILD=$(BUILD) PATH="$$PWD/build/tools/bin:$$PATH" /usr/bin/python3 -m unittest discover -s tests/packaging

.PHONY: installable install uninstall deb test-packaging
