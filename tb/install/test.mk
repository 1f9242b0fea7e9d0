$(call test_needs,install,$(RTL_DEVICE) $(TWISTOR) $(BUILD)/tools/embed_programs)
$(call test_objects,install): private MODEL_INCLUDES += -Isw/driver
