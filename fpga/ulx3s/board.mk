# The ULX3S with an LFE5U-85F. nextpnr derives the 60 MHz from the PLL, and fails if the design does not meet it.

FPGA_TOP := tw_ulx3s
FPGA_PRIMITIVES := fpga/ulx3s/tw_ulx3s_clocks.sv fpga/ulx3s/tw_ulx3s_sdram_pins.sv
FPGA_FILES := $(filter-out $(FPGA_PRIMITIVES),$(ULX3S_FILES))
FPGA_PART := --85k --speed 6 --package CABGA381
FLOOR_MHZ := 60
FPGA_PINS := fpga/ulx3s/pins.lpf
FPGA_CONSTRAINTS := --lpf $(FPGA_PINS)
