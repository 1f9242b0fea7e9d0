$(call test_needs,sift,$(RTL_DEVICE) $(BUILTIN_PROGRAMS))
