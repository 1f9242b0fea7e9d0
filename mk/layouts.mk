# Each program's parameters, records and constants, as a C header that its host code shares. The headers are committed.

LAYOUT_WRITER := $(BUILD)/tools/write_layouts

.PHONY: layouts check-layouts
generate: layouts
layouts: $(LAYOUT_WRITER)
	$(Q)$< $(wildcard asm/*/main.s)

check-generated: check-layouts
check-layouts: $(LAYOUT_WRITER)
	$(Q)$< --check $(wildcard asm/*/main.s)

# Their options, as the types of Python's keywords. This one is not committed.
PYTHON_OPTIONS := python/twistor/_options.py
$(PYTHON_OPTIONS): $(BUILD)/tools/write_options $(wildcard asm/*/interface.inc)
	$(call announce,OPTIONS)
	$(Q)$< $@ $(wildcard asm/*/main.s)
lint-python: $(PYTHON_OPTIONS)
