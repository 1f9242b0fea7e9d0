$(call test_needs,docs,$(TWISTOR))
