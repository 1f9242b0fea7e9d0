# Synthesis, placing and routing. docs/use/performance.md has the results.
#
# BOARD=NAME reads fpga/NAME/board.mk, which may change the settings below. Its top has the parameters of tw_core,
# which is its instance FPGA_CORE.

FPGA_TOP := tw_shell
FPGA_CORE := u_core
FPGA_FILES := fpga/tw_scan_pins.sv fpga/tw_shell.sv
# Not --um5g-85k: its table makes block RAM three times as fast as grade 8's, and all else only a quarter faster.
FPGA_PART := --um-85k --speed 8 --package CABGA381
# `make fpga` fails below this clock.
FLOOR_MHZ := 120
FPGA_CONSTRAINTS := --freq 132 --timing-allow-fail
SEED := 1
PROG_FLAGS := --board $(BOARD)
# The floorplan is for the default sizes.
USES_FLOORPLAN := $(filter 8,$(SIZES))
ifneq ($(filter-out $(patsubst fpga/%/board.mk,%,$(wildcard fpga/*/board.mk)),$(BOARD)),)
$(error BOARD=$(BOARD) is not a folder of fpga/ with a board.mk)
endif
include $(if $(BOARD),fpga/$(BOARD)/board.mk)

FPGA := $(OUT)/fpga$(if $(BOARD),/$(BOARD))
YOSYS := fpga/run-tool $(BUILD)/fpga-tools yosys
NEXTPNR := fpga/run-tool $(BUILD)/fpga-tools nextpnr-ecp5

# $(call read_design,TOP,CORE,SIZES,FILES) is the Yosys script that elaborates TOP, whose tw_core is at the path CORE.
# Slang makes a module of each instance. All PEs then share the first one's, so that it is synthesised only once.
read_design = read_slang --threads 1 --best-effort-hierarchy --top $(1) $(3:%=-G %) $(RTL_FILES) $(4); \
  rename tw_pe$$$(1).$(2).u_array.u_grid.g_row[0].g_column[0].u_pe tw_pe; chtype -set tw_pe t:tw_pe$$*; hierarchy -top $(1); \
  script fpga/units.ys
# Slang does not know the parameters of vendor cells, so Yosys's own front end reads the file that has them.
READ_FPGA_TOP = $(if $(FPGA_PRIMITIVES),read_verilog -sv $(FPGA_PRIMITIVES);) \
  $(call read_design,$(FPGA_TOP),$(FPGA_CORE),$(CORE_SIZES),$(FPGA_FILES))
SYNTHESIS_INPUTS := $(RTL_FILES) $(FPGA_FILES) $(FPGA_PRIMITIVES) fpga/units.ys mk/fpga.mk

$(FPGA)/netlist.json: $(SYNTHESIS_INPUTS) fpga/ecp5.ys fpga/tw_ecp5_multiplier.sv
	$(call announce,YOSYS)
	$(Q)$(YOSYS) -q -l $(@D)/yosys.log -p '$(READ_FPGA_TOP); script fpga/ecp5.ys map:flatten' \
	  -p 'tee -q -o $(@D)/units.json stat -json; script fpga/ecp5.ys flatten:' \
	  -p 'tee -q -o $(@D)/cells.json stat -json; write_json $@'

$(FPGA)/xilinx.txt: $(SYNTHESIS_INPUTS)
	$(call announce,YOSYS)
	$(Q)$(YOSYS) -q -l $(@D)/xilinx.log -p '$(READ_FPGA_TOP); synth_xilinx -family xc7 -flatten -noiopad' \
	  -p 'setattr -mod -unset keep_hierarchy; flatten -noscopeinfo; opt_clean; tee -q -o $@ stat -tech xilinx'

$(FPGA)/floorplan.json: $(FPGA)/netlist.json fpga/floorplan.py
	$(call announce,FLOORPLAN)
	$(Q)fpga/floorplan.py $(FLOORPLAN_FLAGS) $< $@

ROUTED := $(FPGA)/seed$(SEED)
$(ROUTED)/timing.json: $(FPGA)/$(if $(USES_FLOORPLAN),floorplan,netlist).json $(FPGA_PINS)
	$(call announce,NEXTPNR,'$@ (follow $(@D)/nextpnr.log)')
	$(Q)$(NEXTPNR) --quiet --log $(@D)/nextpnr.log $(FPGA_PART) $(FPGA_CONSTRAINTS) --seed $(SEED) --placer static \
	  --json $< --textcfg $(@D)/routed.config --report $@ --detailed-timing-report

BITSTREAM := $(FPGA)/twistor.bit
$(BITSTREAM): $(ROUTED)/timing.json
	$(call announce,ECPPACK)
	$(Q)fpga/run-tool $(BUILD)/fpga-tools ecppack --compress $(PACK_FLAGS) $(ROUTED)/routed.config $@

.PHONY: synth area synth-ecp5 synth-xilinx fpga prog
synth: synth-ecp5 synth-xilinx ## Synthesise for ECP5, failing over the area budget, and for Xilinx 7-series

synth-ecp5: $(FPGA)/netlist.json
	@fpga/report.py area $(FPGA)

area: $(FPGA)/netlist.json
	@fpga/report.py save $(FPGA)

synth-xilinx: $(FPGA)/xilinx.txt
	@printf '\nXilinx 7-series\n'; grep -E ' (LUT[1-6]|CARRY4|MUXF.|FD.E|SRL.*|RAM.*|DSP48E1)$$|LCs' $<

fpga: synth-ecp5 $(ROUTED)/timing.json $(if $(BOARD),$(BITSTREAM)) ## Place and route, failing below FLOOR_MHZ; BOARD=ecpix5 or ulx3s makes a bitstream
	@fpga/report.py clock $(FPGA) --seed $(SEED) --floor $(FLOOR_MHZ) --part='$(FPGA_PART)' --nextpnr "$$($(NEXTPNR) --version 2>&1)"

ifeq ($(BOARD),)
prog: ## Load the ULX3S's bitstream with openFPGALoader, or that of BOARD
	@$(MAKE) prog BOARD=ulx3s
else
prog: $(BITSTREAM)
	@mk/install-packages prog
	openFPGALoader $(PROG_FLAGS) $<
endif
