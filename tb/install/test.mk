$(call test_needs,install,$(RTL_DEVICE) $(TWISTOR))
$(call test_objects,install): private MODEL_INCLUDES += -Isw/driver
