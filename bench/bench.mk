# The benchmarks: a driver for each peer that is installed, and run.py, which runs them beside Orrery.
BENCH := $(BUILD)/bench
JOLT ?= build/jolt

has_header = $(shell $(CXX) -E -x c++ -include $(1) /dev/null >/dev/null 2>&1 && echo yes)

# Looking for the peers takes a moment, so other goals do not.
ifneq ($(filter bench bench-programs,$(MAKECMDGOALS)),)
DRIVERS := $(if $(call has_header,jansson.h),orrery_judge \
	$(if $(wildcard $(JOLT)/include/Jolt/Jolt.h),jolt_peer) \
	$(if $(call has_header,bullet/LinearMath/btScalar.h),bullet_peer) \
	$(if $(call has_header,recastnavigation/DetourCrowd.h),detour_peer))
endif

# Jolt's headers must see the options that its library was built with.
FLAGS_jolt_peer = -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM -ffp-contract=off \
	$(if $(filter x86_64%,$(MACHINE)),-mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -mfpmath=sse) -fno-rtti -pthread \
	-isystem $(JOLT)/include -L$(JOLT)/lib -Wl,-rpath,$(abspath $(JOLT)/lib) -lJolt
FLAGS_bullet_peer = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags --libs bullet))
FLAGS_detour_peer = -isystem /usr/include/recastnavigation -lDetourCrowd -lDetour
FLAGS_orrery_judge = -Ilib/include $(BUILD)/liborrery.a $(LIBRARY_LIBS)

$(BENCH)/%: bench/peers/%.cpp $(wildcard bench/peers/*.hpp)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -DNDEBUG -Wall $< -o $@ $(FLAGS_$*) -ljansson

$(BENCH)/orrery_judge: $(BUILD)/liborrery.a

$(BENCH)/features: $(BUILD)/obj/bench/features.o $(BUILD)/obj/server/footprint.o $(BUILD)/liborrery.a
	@mkdir -p $(@D)
	@$(LINK) $(LIBRARY_LIBS)

bench-programs: $(BUILD)/orrery $(BENCH)/features $(DRIVERS:%=$(BENCH)/%)

bench: bench-programs
	@python3 bench/run.py --build $(BUILD) $(ARGS)

.PHONY: bench bench-programs
