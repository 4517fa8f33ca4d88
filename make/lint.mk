# Format, lint, include directions, and what the engine's objects may contain. Any warning fails.
FOLDERS := $(wildcard lib proto server viewers examples tests bench make)
files_named = $(sort $(shell find $(FOLDERS) -name '$(1)' -not -path '*/node_modules/*'))
C_SOURCES := $(call files_named,*.c)
C_FILES := $(C_SOURCES) $(call files_named,*.h) $(call files_named,*.[ch]pp)
# What includes Windows headers is linted by viewers/d3d11.
TIDY_SOURCES := $(filter-out viewers/d3d11/windows/%,$(C_SOURCES))
PYTHON_FILES := $(call files_named,*.py)
RUFF = $(firstword $(wildcard build/ruff/bin/ruff) ruff)

# The checks run in a build of their own, where a compiler warning is an error.
lint:
	@$(MAKE) $(JOBS) --silent --output-sync BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' lint-all
	@echo "lint is clean"

lint-all: lint-format lint-python lint-structure $(TIDY_SOURCES:%=$(BUILD)/tidy/%.ok)

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-python:
	$(RUFF) check --quiet $(PYTHON_FILES)
	$(RUFF) format --quiet --diff $(PYTHON_FILES)
	mypy --no-error-summary $(filter-out tests/%,$(PYTHON_FILES))

lint-structure: $(ENGINE_OBJECTS) $(BUILD)/liborrery.so
	python3 make/check_structure.py $(BUILD)/liborrery.so $(ENGINE_OBJECTS)

# Each depends on its object, and so on every header that it includes. A kernel is linted at one level.
# The analyser gives up on a function sooner than by default, which would take three times as long.
TIDY = clang-tidy --quiet $< -- -std=gnu11 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) -fno-caret-diagnostics \
	-Xclang -analyzer-config -Xclang max-nodes=30000
TIDY_LEVEL := $(firstword $(filter avx2 neon,$(LEVELS)) scalar)

$(BUILD)/tidy/%.c.ok: %.c $(BUILD)/obj/%.o .clang-tidy tests/.clang-tidy
	$(TIDY)
	@mkdir -p $(@D) && touch $@

$(KERNEL_SOURCES:%=$(BUILD)/tidy/%.ok): $(BUILD)/tidy/%.c.ok: %.c $(BUILD)/obj/%.$(TIDY_LEVEL).o .clang-tidy
	$(TIDY) -DORR_LEVEL=$(TIDY_LEVEL) $(LEVEL_$(TIDY_LEVEL))
	@mkdir -p $(@D) && touch $@

format:
	clang-format -i $(C_FILES)
	$(RUFF) format --quiet $(PYTHON_FILES)

.SECONDARY: $(call objects_of,$(C_SOURCES))
.PHONY: lint lint-all lint-format lint-python lint-structure format
