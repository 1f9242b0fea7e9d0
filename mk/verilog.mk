# The RTL as single files of Verilog-2005, for tools that lack SystemVerilog. docs/integration.md describes them.

VERILOG := $(OUT)/twistor.v
VIDEO_VERILOG := $(BUILD)/twistor_video.v

# $(call write_verilog,READ,HEADING) writes $@ from the design that the Yosys script READ elaborates.
# Only simulators need the memories to start as zeros, and synthesis would be slow to read that.
define write_verilog
$(call announce,YOSYS)
$(Q)$(YOSYS) -q -l $(@:.v=.log) -p '$(1); script fpga/verilog.ys; write_verilog $@'
$(Q)sed -i -e '1i // $(2). Written by `make verilog` from Twistor $(VERSION). Do not edit.' \
  -e '/^  initial begin$$/,/^  end$$/{s/^  initial.*/`ifndef SYNTHESIS\n&/; s/^  end$$/&\n`endif/}' $@
endef

$(VERILOG): $(RTL_FILES) fpga/units.ys fpga/verilog.ys mk/verilog.mk
	$(call write_verilog,$(call read_design,twistor,u_core,$(TOP_SIZES)),The core with $(TOP_SIZES))

$(VIDEO_VERILOG): $(RTL_FILES) fpga/verilog.ys mk/verilog.mk
	$(call write_verilog,read_slang --threads 1 --top twistor_video $(RTL_FILES),The video input)

.PHONY: verilog check-verilog
verilog: $(VERILOG) $(VIDEO_VERILOG) ## Write the core and the video input as one file of Verilog-2005 each

check-verilog: all verilog ## Run a program on that core in Icarus, and check that a plain Yosys finds its memories
	@mk/install-packages verilog
	$(Q)tb/netlist/check-verilog $(OUT)/check-verilog $(TWISTOR) $(VERILOG) $(VIDEO_VERILOG)
