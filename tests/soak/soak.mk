# make soak runs the daemon through half an hour of rough use (ARGS=--help lists the choices).
SOAK = PYTHONPATH=proto/python:tests $(PYTHON)

soak: $(BUILD)/orrery
	@$(SOAK) -m soak.run --orrery $(BUILD)/orrery $(ARGS)

test: $(if $(ARGS),,test-soak)
test-soak:
	$(SOAK) -m unittest soak.test_verdict

.PHONY: soak test-soak
