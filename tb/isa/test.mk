$(call test_needs,isa,$(RTL_DEVICE))
