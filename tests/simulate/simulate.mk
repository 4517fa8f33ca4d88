# make simulate SEEDS=1-1000 tries more seeds than `make test` does. The last one's files stay in build/simulate.
SEEDS ?= 1-1000

simulate: $(BUILD)/orrery $(BUILD)/tests
	@mkdir -p $(BUILD)/simulate
	@ORRERY=$(abspath $(BUILD)/orrery) SIMULATE_SEEDS=$(SEEDS) SIMULATE_FOLDER=$(BUILD)/simulate \
		$(BUILD)/tests --filter 'simulate_more/*'

.PHONY: simulate
