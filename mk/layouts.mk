# Each program's parameters, records and constants, as a C header that its host code shares. The headers are committed.

# Not linked with the library, whose host code may be waiting for a new header.
LAYOUT_WRITER := $(BUILD)/tools/write_layouts
$(LAYOUT_WRITER): $(call shared_objects,sw/tools/write_layouts.cpp $(call sources_in,sw/assembler sw/compiler) \
    sw/isa/array_op.cpp sw/isa/scalar_op.cpp sw/files/input.cpp)
	$(link)

.PHONY: layouts check-layouts
generate: layouts
layouts: $(LAYOUT_WRITER)
	$(Q)$< $(wildcard asm/*/main.s)

check-generated: check-layouts
check-layouts: $(LAYOUT_WRITER)
	$(Q)$< --check $(wildcard asm/*/main.s)
