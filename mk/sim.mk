# SIFT on the RTL, checked against the golden model, and its waveform.

IMAGE := samples/object.png
SIFT_ARGS :=
WAVE_ARGS := --wave-from 20000
SIM_RESULT := $(OUT)/sim/result
WAVE_LAYOUT := $(firstword $(wildcard sim/*.gtkw))

# The same command with only `sift`, and without FFmpeg.
SIFT_COMMAND := $(OUT)/sim/twistor
NEEDS_FFMPEG := 69
OTHER_FOLDERS := sw/kernel $(filter-out sw/programs/sift,$(patsubst %/,%,$(wildcard sw/programs/*/)))
OTHER_HEADERS := $(OTHER_FOLDERS:sw/%=%/) image/ffmpeg image/container
SIFT_SOURCES := $(filter-out $(OTHER_FOLDERS:%=%/%) sw/tools/% %_command.cpp, \
  $(shell grep -LF $(OTHER_HEADERS:%=-e 'include "%') $(call sources_in,sw)))

# It takes the whole command's objects if that has been built. Its own are not optimised, which would cost far more time
# than one image gives back.
QUICK := $(BUILD)/quick
SIFT_BUILD := $(if $(wildcard $(TWISTOR)),$(BUILD),$(QUICK))
QUICK_HEADERS := $(QUICK)/obj/precompiled.hpp
$(QUICK_HEADERS): sw/precompiled.hpp
	@mkdir -p $(@D) && cp $< $@
$(QUICK_HEADERS).gch: private OBJECT_FLAGS := -O0 -x c++-header
$(QUICK_HEADERS).gch: $(QUICK_HEADERS)
	$(compile)
$(QUICK)/obj/%.o: private OBJECT_FLAGS = -O0 -Isim $(CLI_FLAGS) -include $(QUICK_HEADERS) $(if $(CCACHE),-fpch-preprocess)
$(QUICK)/obj/%.o: %.cpp $(QUICK_HEADERS).gch
	$(compile)
-include $(shell find $(QUICK)/obj -name '*.d' 2>/dev/null)

SIFT_LIBRARY := $(SIFT_BUILD)/lib/libsift.a
$(SIFT_LIBRARY): $(patsubst %.cpp,$(SIFT_BUILD)/obj/%.o,$(SIFT_SOURCES) sw/tools/without_ffmpeg.cpp) $(DRIVER)
	$(archive)
$(QUICK)/tools/embed_programs: $(QUICK)/obj/sw/tools/embed_programs.o $(SIFT_LIBRARY)
	$(link)
$(OUT)/generated/sift_images.cpp: $(SIFT_BUILD)/tools/embed_programs $(ASM_FILES)
	$(call embed,asm/sift/main.s)
$(SIFT_COMMAND): $(RTL_DEVICE) $(OUT)/obj/sift_images.o $(SIFT_BUILD)/obj/sw/cli/sift_command.o $(SIM_LIBRARY) $(SIFT_LIBRARY)
	$(link)

.PHONY: sim wave
sim: ## Run SIFT on the RTL and check it: IMAGE=file, SIFT_ARGS='--first-octave 0', WAVE_ARGS='--wave-stage NAME'
	@mk/install-packages sim
	@$(MAKE) $(PARALLEL) $(SIFT_COMMAND)
	@rm -f $(SIM_RESULT).*
	$(Q)sift() { $$command sift "$$IMAGE" $(SIFT_ARGS) "$$@"; }; golden='--engine golden -o $(SIM_RESULT).golden.key'; \
	command=$(SIFT_COMMAND); sift $$golden || { (($$? == $(NEEDS_FFMPEG))); \
	  echo "That takes FFmpeg, and so the whole command."; $(MAKE) all; command=$(TWISTOR); sift $$golden; }; \
	sift --engine rtl -o $(SIM_RESULT).key --draw $(SIM_RESULT).png --verbose \
	  --stats $(SIM_RESULT).json --wave $(SIM_RESULT).fst $(WAVE_ARGS)
	$(Q)cmp $(SIM_RESULT).key $(SIM_RESULT).golden.key
	@printf '\nThe RTL and the golden model agree byte for byte.\n'
	@printf '  %-11s %s\n' Features $(SIM_RESULT).key Picture $(SIM_RESULT).png Cycles $(SIM_RESULT).json \
	  Waveform '$(SIM_RESULT).fst (make wave)'
# Through the environment, a name may hold any character.
sim: export IMAGE := $(IMAGE)

wave: $(if $(wildcard $(SIM_RESULT).fst),,sim) ## Open the waveform of `make sim` in GTKWave
	@mk/install-packages wave
	gtkwave $(SIM_RESULT).fst $(WAVE_LAYOUT)

DEMO := $(OUT)/demo
.PHONY: demo
demo: all ## Follow two objects through a short clip, on the RTL
	@$(MAKE) $(BUILD)/tools/make_clip && mkdir -p $(DEMO)
	$(BUILD)/tools/make_clip samples/object.png samples/mosaic.png samples/scene.jpg $(DEMO)
	$(TWISTOR) find --object samples/object.png --object $(DEMO)/cat.pgm $(DEMO)/clip.y4m --first-octave 0 \
	  --focal-length 400 --real-size 0.1 --draw $(DEMO)/found.png
	@echo "See $(DEMO)/found.png"
