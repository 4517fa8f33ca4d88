# `make` builds build/orrery and liborrery. README.md lists the other targets.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

include make/engine.mk

all: $(BUILD)/liborrery.a

.PHONY: all
