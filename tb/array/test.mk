$(call test_model,array,Vtw_array,tw_array,-GSide=4 -GLocalWords=64 -GTableWords=16,sim/shared_pe.vlt)
$(call test_model,array,Vmultiplier,tw_multiplier)
$(call test_model,array,Vecp5_multiplier,tw_ecp5_multiplier,,fpga/tw_ecp5_multiplier.sv tb/array/MULT18X18D.sv)
