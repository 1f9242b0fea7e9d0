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
OTHER_FILES := $(shell grep -rlF $(OTHER_HEADERS:%=-e 'include "%') sw)
SIFT_SOURCES := $(filter-out $(OTHER_FOLDERS:%=%/%) $(OTHER_FILES:.hpp=.cpp) sw/tools/% %_command.cpp,$(call sources_in,sw))
SIFT_SOURCES += sw/cli/sift_command.cpp sw/tools/without_ffmpeg.cpp

# It takes the whole command's objects if that has been built. Otherwise each folder is compiled as one file and not
# optimised, which is several times as quick.
QUICK := $(BUILD)/quick
SIFT_FOLDERS := $(sort $(foreach file,$(SIFT_SOURCES),$(word 2,$(subst /, ,$(file)))))
ifeq ($(wildcard $(TWISTOR)),)
SIFT_OBJECTS := $(SIFT_FOLDERS:%=$(QUICK)/%.o)
SIFT_EMBEDDER := $(QUICK)/embed_programs
else
SIFT_OBJECTS := $(call shared_objects,$(SIFT_SOURCES))
SIFT_EMBEDDER := $(BUILD)/tools/embed_programs
endif

$(foreach folder,$(SIFT_FOLDERS),$(eval $(QUICK)/$(folder).cpp: $(filter sw/$(folder)/%,$(SIFT_SOURCES))))
$(patsubst %,$(QUICK)/%.cpp,$(SIFT_FOLDERS) embed_programs):
	@mkdir -p $(@D) && printf '#include "%s"\n' $(^:sw/%=%) >$@
$(QUICK)/%.o: private OBJECT_FLAGS = -O0 -w -Isim $(CLI_FLAGS)
$(QUICK)/%.o: $(QUICK)/%.cpp
	$(compile)
$(QUICK)/embed_programs.cpp: sw/tools/embed_programs.cpp
-include $(wildcard $(QUICK)/*.d)

$(QUICK)/embed_programs: $(patsubst %,$(QUICK)/%.o,embed_programs assembler compiler isa files)
	$(link)
$(OUT)/generated/sift_images.cpp: $(SIFT_EMBEDDER) $(ASM_FILES)
	$(call embed,asm/sift/main.s)
$(SIFT_COMMAND): $(RTL_DEVICE) $(OUT)/obj/sift_images.o $(SIFT_OBJECTS) $(DRIVER) $(SIM_LIBRARY)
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
