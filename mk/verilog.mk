# The RTL as single files of Verilog-2005, for tools that lack SystemVerilog.
# docs/integrate/integration.md describes them.

VERILOG := $(OUT)/twistor.v
VIDEO_VERILOG := $(BUILD)/twistor_video.v
VERILOG_INPUTS := $(RTL_FILES) fpga/verilog.ys fpga/unsigned_comparison.v mk/verilog.mk

# $(call write_verilog,READ,HEADING) writes $@ from the design that the Yosys script READ elaborates.
# Only simulators need the memories to start as zeros, and synthesis would be slow to read that.
define write_verilog
$(call announce,YOSYS)
$(Q)$(YOSYS) -q -l $(@:.v=.log) -p '$(1); script fpga/verilog.ys; write_verilog $@'
$(Q)sed -i -e '1i // $(2). Written by `make verilog` from Twistor $(VERSION). Do not edit.' \
  -e '/^  initial begin$$/,/^  end$$/{s/^  initial.*/`ifndef SYNTHESIS\n&/; s/^  end$$/&\n`endif/}' $@
endef

$(VERILOG): $(VERILOG_INPUTS) fpga/units.ys
	$(call write_verilog,$(call read_design,twistor,u_core,$(TOP_SIZES)),The core with $(TOP_SIZES))

# One after the other, as the first may have to install Yosys.
$(VIDEO_VERILOG): $(VERILOG_INPUTS) | $(VERILOG)
	$(call write_verilog,read_slang --threads 1 --top twistor_video $(RTL_FILES),The video input)

.PHONY: verilog check-verilog
verilog: $(VERILOG) $(VIDEO_VERILOG) ## Write the core and the video input as one file of Verilog-2005 each

# The assembler and the model take any sizes, so the default build serves.
check-verilog: MAKEOVERRIDES := $(filter-out N=% %_WORDS=% DATA_BYTES=%,$(MAKEOVERRIDES))
check-verilog: verilog ## Simulate those files, as written and as two versions of Yosys synthesise them; GATES=1 goes down to cells
	@mk/install-packages verilog
	@$(MAKE) all
	$(Q)GATES=$(GATES) tb/netlist/check-verilog $(OUT)/check-verilog $(BUILD)/bin/twistor $(N)-$(MEMORIES) \
	  $(VERILOG) $(VIDEO_VERILOG) yosys '$(YOSYS)'
