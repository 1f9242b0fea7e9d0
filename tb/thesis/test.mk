$(call test_needs,thesis,$(RTL_DEVICE))
