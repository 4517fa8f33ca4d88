# How C is compiled, and the objects of the engine: lib/match and all below it.
BUILD ?= build
CFLAGS ?= -O2 -g

# Bit-identical arithmetic depends on these, so they come after the user's CFLAGS.
EXACT := -ffp-contract=off -fno-fast-math -fno-tree-vectorize -fno-tree-slp-vectorize -fno-math-errno
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-psabi -Wno-missing-braces -Wno-missing-field-initializers \
	-Wno-bitwise-instead-of-logical
INCLUDES := -I. -Ilib -Ilib/include $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I lua5.4 2>/dev/null))
# V=1 shows the whole command.
COMPILE = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo "compiling $@" && ))$(CC) -std=gnu11 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(EXACT) -fPIC -fvisibility=hidden -MMD -MP

# Each file under a kernels/ folder is compiled once for every SIMD level of the target.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
LEVELS := scalar $(if $(filter x86_64%,$(MACHINE)),sse2 avx2 avx512) $(if $(filter aarch64%,$(MACHINE)),neon)
LEVEL_scalar := -DORR_LANES=1
LEVEL_sse2 := -DORR_LANES=4
LEVEL_avx2 := -DORR_LANES=8 -mavx2
LEVEL_avx512 ?= -DORR_LANES=16 -mavx512f
LEVEL_neon := -DORR_LANES=4

ENGINE_SOURCES := $(wildcard $(addsuffix /*.c,lib/base lib/schema lib/physics lib/ai lib/match))
KERNEL_SOURCES := $(wildcard lib/*/kernels/*.c)
ENGINE_OBJECTS := $(ENGINE_SOURCES:%.c=$(BUILD)/obj/%.o) \
	$(foreach level,$(LEVELS),$(KERNEL_SOURCES:%.c=$(BUILD)/obj/%.$(level).o))

$(BUILD)/obj/%.o: %.c make/engine.mk
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

define kernel_rule
$(BUILD)/obj/%.$(1).o: %.c make/engine.mk
	@mkdir -p $$(@D)
	$$(COMPILE) -DORR_LEVEL=$(1) $$(LEVEL_$(1)) -c $$< -o $$@
endef
$(foreach level,$(LEVELS),$(eval $(call kernel_rule,$(level))))

engine: $(ENGINE_OBJECTS)
.PHONY: engine

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
