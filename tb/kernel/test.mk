$(call test_needs,kernel,$(RTL_DEVICE))
