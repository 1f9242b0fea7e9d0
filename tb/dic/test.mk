$(call test_needs,dic,$(RTL_DEVICE) $(TWISTOR))
$(call test_objects,dic): TEST_OPT := -O1
