# The ULX3S's files, for the FPGA flow, the linter and the tests.

ULX3S_FILES := $(addprefix fpga/link/,tw_link_pkg.sv tw_uart.sv tw_link_framer.sv tw_link.sv) \
  $(addprefix fpga/ulx3s/,tw_sdram.sv tw_sdram_port.sv tw_ulx3s_clocks.sv tw_ulx3s_sdram_pins.sv tw_ulx3s.sv)
ULX3S_SIMULATION := $(ULX3S_FILES) $(wildcard tb/board/*.sv)
