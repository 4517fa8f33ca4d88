# The load benchmark: many clients and many matches on loopback (ARGS=--help lists the choices).
$(BUILD)/bench/generator: $(BUILD)/obj/bench/load/generator.o
	@mkdir -p $(@D)
	@$(LINK)

bench-load: $(BUILD)/orrery $(BUILD)/bench/generator
	@PYTHONPATH=bench $(PYTHON) -m load.run --build $(BUILD) $(ARGS)

.PHONY: bench-load
