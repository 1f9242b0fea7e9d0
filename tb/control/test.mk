# The core as a whole, and a C program for its CU from the system's MIPS compiler.

COMPILED := $(OUT)/tests/control-compiled
MIPS_FLAGS := -std=c11 -Wall -Wextra -march=mips1 -mfp32 -msoft-float -mno-abicalls -fno-pic -G0 \
  -ffreestanding -nostdlib -static -no-pie -Wl,--build-id=none,--no-check-sections

# One pair of memory images for each level of optimisation, as their instructions differ much.
$(COMPILED)/%.text: $(addprefix tb/control/compiled/,memories.ld start.s answers.c)
	$(call announce,MIPS-GCC,$(basename $@))
	$(Q)mipsel-linux-gnu-gcc $(MIPS_FLAGS) -$* -T $^ -o $(basename $@).elf
	$(Q)mipsel-linux-gnu-objcopy -O binary -j .data $(basename $@).elf $(basename $@).data
	$(Q)mipsel-linux-gnu-objcopy -O binary -j .text $(basename $@).elf $@

# The UIO example needs a board to run, so it is only compiled.
$(BUILD)/obj/examples/sift_uio.checked: examples/uio/sift_uio.c $(wildcard sw/driver/*.h)
	$(call announce,CC,$<)
	$(Q)$(CC) -std=c99 $(WARNINGS) $(WERROR) -Isw/driver -fsyntax-only $< && touch $@
$(call test_needs,control,$(BUILD)/obj/examples/sift_uio.checked)

$(call test_needs,control,$(RTL_DEVICE) $(BUILTIN_PROGRAMS) $(COMPILED)/O0.text $(COMPILED)/O2.text)
$(call test_objects,control): $(call model_header,$(CORE))
$(call test_objects,control): private MODEL_INCLUDES += $(call model_include,$(CORE))
MODELS_OF_tb/control += $(CORE)
