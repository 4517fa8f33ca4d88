# The load benchmark: many clients and many matches on loopback (ARGS=--help lists the choices).
# It needs the msgpack package, which `make setup` installs for the system's Python.
LOAD_PYTHON ?= /usr/bin/python3

$(BUILD)/bench/generator: $(BUILD)/obj/bench/load/generator.o
	@mkdir -p $(@D)
	@$(LINK)

bench-load: $(BUILD)/orrery $(BUILD)/bench/generator
	@PYTHONPATH=bench $(LOAD_PYTHON) -m load.run --build $(BUILD) $(ARGS)

.PHONY: bench-load
