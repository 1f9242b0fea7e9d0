$(call test_needs,random,$(RTL_DEVICE) $(BUILTIN_PROGRAMS) $(TWISTOR))
$(call sized_objects,tb/random/random_program.cpp): TEST_OPT := -O1
