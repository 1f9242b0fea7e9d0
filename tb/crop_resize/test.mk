$(call test_needs,crop_resize,$(RTL_DEVICE) $(TWISTOR))
