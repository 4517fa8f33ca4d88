# Many matches with rules on one core (ARGS=--help lists the choices).
bench-games: $(BUILD)/orrery $(BUILD)/bench/generator
	@$(LOAD_PYTHON) bench/games.py --build $(BUILD) $(ARGS)

.PHONY: bench-games
