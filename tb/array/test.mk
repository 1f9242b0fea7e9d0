$(call test_model,array,Vtw_array,tw_array,-GSide=4 -GLocalWords=64 -GTableWords=16,sim/shared_pe.vlt)
