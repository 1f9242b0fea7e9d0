$(call test_needs,dic,$(RTL_DEVICE) $(TWISTOR))
$(call sized_objects,tb/dic/scenes.cpp): TEST_OPT := -O2
