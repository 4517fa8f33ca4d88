# make cluster       runs three NATS servers and three nodes on loopback, until Ctrl-C
# make test-cluster  tests clusters of them (ARGS="--seed 7 --faults 100" makes only a longer run of faults)
# make bench-cluster measures what matches cost NATS, and how long many take to move
# `make setup-cluster` comes first, for nats-server.
IN_CLUSTER = ORRERY=$(abspath $(BUILD)/orrery) WATCH=$(abspath $(BUILD)/watch) PYTHONPATH=proto/python \
	PATH="$$PWD/build/tools/bin:$$PATH:/usr/sbin" $(PYTHON)

cluster: all
	@$(IN_CLUSTER) tests/cluster/local.py $(ARGS)

test-cluster: all $(BUILD)/watch
	$(IN_CLUSTER) $(if $(ARGS),tests/cluster/chaos.py $(ARGS),-m unittest discover -s tests/cluster)

bench-cluster: all
	$(IN_CLUSTER) tests/cluster/costs.py $(ARGS)

.PHONY: cluster test-cluster bench-cluster
