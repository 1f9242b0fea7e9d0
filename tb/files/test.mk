$(call test_needs,files,$(TWISTOR))
