# Edalize reads each file with Yosys's own front end, which lacks too much of SystemVerilog. So the files and the
# parameters are gathered here, and given to slang.
set arguments {}
proc read_verilog {args} { lappend ::arguments [lindex $args end] }
proc chparam {option name value module} { lappend ::arguments -G $name=$value }
source edalize_yosys_procs.tcl
read_files
set_params

yosys read_slang --threads 1 --top $top {*}$arguments
yosys synth_ecp5 -nowidelut -top $top -json $name.json
