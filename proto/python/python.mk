# The Python client's tests. Debian's msgpack is for the system's Python, which may not be the first on the path.
PYTHON ?= $(shell python3 -c 'import msgpack' 2>/dev/null && echo python3 || echo /usr/bin/python3)

test: $(if $(ARGS),,test-python)
test-python: all
	ORRERY=$(abspath $(BUILD)/orrery) PYTHONPATH=proto/python:examples $(PYTHON) -m unittest discover -s tests/python

.PHONY: test-python
