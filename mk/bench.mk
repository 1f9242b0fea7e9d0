# Measurements on the RTL. Their output makes the tables of docs/.

# The first route gives the clock: this checkout's own from `make fpga`, or else the recorded ones of the 8x8 core.
ROUTES = $(wildcard $(OUT)/fpga/report.json) $(if $(filter 8,$(N)),$(sort $(wildcard fpga/routes/seed*.json)))
GIVEN_IMAGE = $(if $(filter command,$(origin IMAGE)),$(IMAGE))
BENCH = python3 -B bench/bench.py $(TWISTOR) $(ROUTES:%=--route %)

.PHONY: bench bench-memory accuracy thesis thesis-questions sizes
bench: all ## Cycles, stalls and frames a second for the samples and all programs, or for IMAGE=file
	@mk/install-packages test
	@$(BENCH) sift $(if $(GIVEN_IMAGE),"$(GIVEN_IMAGE)",samples/mosaic.png samples/scene.jpg && $(BENCH) programs)

bench-memory: all ## Cycles and frames a second against the memory's width, bursts in flight and latency
	@$(BENCH) memory "$(or $(GIVEN_IMAGE),samples/mosaic.png)"

accuracy: all ## Score SIFT on sequences in the Oxford set's layout: DATA=folder; ARGS=--root-sift sets options
	@python3 -B bench/accuracy.py $(TWISTOR) "$(or $(DATA),$(error name the sequences' folder: make accuracy DATA=folder))" $(ARGS)

thesis: setup ## Run the thesis's three kernels, with and without its special instructions
	@$(MAKE) $(PARALLEL) test-thesis

PLOTTING := $(BUILD)/plotting
thesis-questions: ## Measure table size against angle error, and array size against cycles, each with its area
	@mk/install-packages venv
	@for side in $(SIDES); do $(MAKE) N=$$side all area; done
	$(Q)python3 -m venv $(PLOTTING) && $(PLOTTING)/bin/pip install --quiet --disable-pip-version-check -r examples/thesis/requirements.txt
	$(Q)$(PLOTTING)/bin/python examples/thesis/questions.py $(BUILD) samples/mosaic.png --yosys '$(YOSYS)'

sizes: ## Run SIFT on the RTL at 4x4, 8x8 and 16x16, each against the golden model
	@for side in $(SIDES); do $(MAKE) N=$$side sim; done
