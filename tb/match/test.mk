$(call test_needs,match,$(RTL_DEVICE) $(TWISTOR))
