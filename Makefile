# make          builds build/orrery, liborrery and the embedding example
# make setup    installs the system packages that are missing; it may come before any other target
# make run      serves the built-in demo (ARGS=... adds to the command)
# make test     runs the tests (ARGS="--filter 'scene/*'" picks some)
# make sanitize runs them again under ASan and UBSan
# make lint     checks format, lint, include directions and the engine's objects; `make setup-lint` first
# make determinism  compares hashes across compilers, CPUs and threads; `make setup-determinism` first
# make fuzz     runs libFuzzer on each parser for ten minutes; `make setup-fuzz` first
# make simulate runs more seeds of the random matches (SEEDS=1-200); `make soak` runs the daemon for half an hour
# make pin      rewrites tests/pins.txt, after a change that is meant to move the hashes
# make bench    runs Orrery beside its peers, which `make setup-bench` installs (ARGS=--help lists the choices)
# make cluster  runs three NATS servers and three nodes on loopback; `make test-cluster` kills them (docs/cluster.md)
# make install, make deb, make viewer-d3d11  see docs/operations.md and docs/d3d11.md
# make format   formats the C and the Python
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

SETUP_GOALS := $(filter setup setup-%,$(MAKECMDGOALS))
OTHER_GOALS := $(filter-out $(SETUP_GOALS),$(MAKECMDGOALS))
# A make that this one starts uses every CPU, unless told otherwise.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc 2>/dev/null || echo 2))

ifneq ($(SETUP_GOALS),)
# The rules below ask the compiler about its target as they are read, so they are read only after setup.
.PHONY: $(MAKECMDGOALS) after-setup
$(MAKECMDGOALS): after-setup
	@:
after-setup:
	@GOALS='$(OTHER_GOALS)' sh make/setup.sh $(patsubst setup-%,--%,$(filter setup-%,$(SETUP_GOALS)))
	$(if $(OTHER_GOALS),@$(MAKE) $(JOBS) $(OTHER_GOALS))
else
include make/engine.mk make/program.mk make/embed.mk make/test.mk make/lint.mk make/determinism.mk
include $(wildcard make/packaging.mk proto/*/*.mk viewers/*/*.mk tests/*/*.mk bench/*.mk)
endif
