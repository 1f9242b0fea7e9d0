# The ECPIX-5 85F. LiteX writes the SoC around the core, and nextpnr fails unless each of its clocks meets timing.

FPGA_TOP := ecpix5
FPGA_PRIMITIVES := $(OUT)/fpga/ecpix5/gateware/ecpix5.v
FPGA_FILES :=
FPGA_PART := --um5g-85k --speed 8 --package CABGA554
FLOOR_MHZ := $(SYSTEM_MHZ)
FPGA_PINS := $(FPGA_PRIMITIVES:.v=.lpf)
FPGA_CONSTRAINTS := --lpf $(FPGA_PINS)
SERV_FILES = $(shell echo $(LITEX)/lib/python*/site-packages/pythondata_cpu_serv/verilog/rtl/*.v)
override READ_FPGA_TOP = $(call read_design,twistor,u_core,$(TOP_SIZES)); \
  read_verilog -defer $(SERV_FILES) $(FPGA_PRIMITIVES); hierarchy -top $(FPGA_TOP)

$(FPGA_PRIMITIVES): fpga/ecpix5/ecpix5_soc.py fpga/ecpix5/bios.mk $(LITEX_INPUTS) $(SOC_SETTINGS)
	$(call announce,LITEX,'$@ (follow $(dir $(@D))litex.log)')
	$(Q)mk/install-packages litex
	$(Q)MAKEFLAGS= MAKEFILES=$(CURDIR)/fpga/ecpix5/bios.mk $(LITEX_PYTHON) $< $(dir $(@D)) \
	  $(SYSTEM_MHZ) $(CORE_MHZ) $(BOARD_ADDRESS) &>$(dir $(@D))litex.log
$(FPGA_PINS): $(FPGA_PRIMITIVES) ;
