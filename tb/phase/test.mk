$(call test_needs,phase,$(RTL_DEVICE) $(TWISTOR))
