$(call test_needs,docs,$(TWISTOR) $(BUILD)/tools/generate)
