# Each program's parameters, records and constants, as a C header that its host code shares. The headers are committed.

LAYOUT_WRITER := $(BUILD)/tools/write_layouts

.PHONY: layouts check-layouts
generate: layouts
layouts: $(LAYOUT_WRITER)
	$(Q)$< $(wildcard asm/*/main.s)

check-generated: check-layouts
check-layouts: $(LAYOUT_WRITER)
	$(Q)$< --check $(wildcard asm/*/main.s)
