$(call test_needs,find,$(RTL_DEVICE) $(TWISTOR))
