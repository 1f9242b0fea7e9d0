$(call test_needs,cli,$(TWISTOR))
