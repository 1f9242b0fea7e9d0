$(call test_needs,mpeg2,$(RTL_DEVICE) $(TWISTOR))
$(call sized_objects,tb/mpeg2/inverse_dct_test.cpp): TEST_OPT := -O1
