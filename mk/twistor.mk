# The engines, with the programs of asm/*/main.s inside them, and the `twistor` command.

# What a program links to call builtin_program() or built_geometry().
BUILTIN_PROGRAMS := $(OUT)/obj/builtin_images.o

# The build's own tools need only the assembler, and so need not wait for the host code.
ASSEMBLER := $(BUILD)/lib/libassembler.a
$(ASSEMBLER): $(call shared_objects,$(call sources_in,sw/assembler sw/compiler sw/isa) sw/files/input.cpp sw/files/output.cpp)
	$(archive)
$(addprefix $(BUILD)/tools/,embed_programs write_options): $(BUILD)/tools/%: $(BUILD)/obj/sw/tools/%.o $(ASSEMBLER)
	$(link)

ASM_FILES := $(shell find asm -type f 2>/dev/null)
define embed
$(call announce,ASSEMBLE)
$(Q)$< $@ $(N)-$(MEMORIES) asm $(1)
endef
$(OUT)/generated/builtin_images.cpp: $(BUILD)/tools/embed_programs $(ASM_FILES)
	$(call embed,$(wildcard asm/*/main.s))
$(OUT)/obj/%_images.o: $(OUT)/generated/%_images.cpp
	$(compile)

ENGINE_LIBRARY := $(BUILD)/lib/libengine.a
$(ENGINE_LIBRARY): $(call shared_objects,$(call sources_in,sw/engine))
	$(archive)
$(BUILD)/obj/sw/engine/%.o: private OBJECT_FLAGS := -O1 -Isim

# All that a front end links, into a program or a shared library.
ENGINES := $(ENGINE_LIBRARY) $(BUILTIN_PROGRAMS) $(RTL_DEVICE) $(SIM_LIBRARY) $(LIBRARY)

# The command line's own code is never hot, and CLI11 is slow to optimise.
CLI_FLAGS := -DTWISTOR_VERSION='"$(VERSION)"'
$(BUILD)/obj/sw/cli/%.o: private OBJECT_FLAGS := -Og $(CLI_FLAGS)
$(BUILD)/obj/sw/cli/arguments.o: private HEADER_FLAGS := -O0

$(TWISTOR): $(call shared_objects,$(call sources_in,sw/cli)) $(ENGINES)
	$(link)

# The command finds the microcode library beside itself, here as when it is installed.
$(TWISTOR): | $(OUT)/share/twistor/asm
$(OUT)/share/twistor/asm:
	@mkdir -p $(@D) && ln -sfnr asm $@
