$(call test_model,video,Vvideo,twistor_video)
$(call test_needs,video,$(RTL_DEVICE) $(TWISTOR))
$(call test_objects,video): private MODEL_INCLUDES += -Isw/driver
$(call sized_objects,tb/video/video_bench.cpp): TEST_OPT := -O1
