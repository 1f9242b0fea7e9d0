# The ECPIX-5 85F. LiteX writes the SoC around the core, and nextpnr fails unless each of its clocks meets timing.

FPGA_TOP := ecpix5
FPGA_PRIMITIVES := $(OUT)/fpga/ecpix5/gateware/ecpix5.v
FPGA_FILES :=
# The board has the 5G part. It is timed as the plain one (see mk/fpga.mk), from which its bitstream differs by the ID code.
PACK_FLAGS := --idcode 0x81113043
FPGA_PART := --um-85k --speed 8 --package CABGA554
FLOORPLAN_FLAGS := --leave-corner
FLOOR_MHZ := $(SYSTEM_MHZ)
FPGA_PINS := $(FPGA_PRIMITIVES:.v=.lpf)
FPGA_CONSTRAINTS := --lpf $(FPGA_PINS)
SERV_FILES = $(shell echo $(LITEX)/lib/python*/site-packages/pythondata_cpu_serv/verilog/rtl/*.v)
# LiteX's logic is deep, so fpga/ecp5.ys maps it as it does the core's shared units. SERV's is too deep for a block RAM.
override READ_FPGA_TOP = $(call read_design,twistor,u_core,$(TOP_SIZES)); \
  read_verilog -defer $(SERV_FILES) $(FPGA_PRIMITIVES); hierarchy -top $(FPGA_TOP); setattr -mod -set shared 1 $(FPGA_TOP); \
  setattr -set ram_style "distributed" *serv_rf_ram*/m:*

$(FPGA_PRIMITIVES): fpga/ecpix5/ecpix5_soc.py fpga/ecpix5/bios.mk $(LITEX_INPUTS) $(SOC_SETTINGS)
	$(call announce,LITEX,'$@ (follow $(dir $(@D))litex.log)')
	$(Q)mk/install-packages litex
	$(Q)MAKEFLAGS= MAKEFILES=$(CURDIR)/fpga/ecpix5/bios.mk $(LITEX_PYTHON) $< $(dir $(@D)) \
	  $(SYSTEM_MHZ) $(CORE_MHZ) $(BOARD_ADDRESS) &>$(dir $(@D))litex.log || { tail -n 3 $(dir $(@D))litex.log >&2; false; }
$(FPGA_PINS): $(FPGA_PRIMITIVES) ;
