$(call test_needs,engine,$(ENGINES) $(TWISTOR))
