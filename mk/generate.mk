# What is written and committed. From the tables in sw/isa: rtl/tw_isa_pkg.sv, the driver's registers, tables in docs/.
# From each program's parameters, records and constants: the C header that its host code shares.

GENERATOR := $(BUILD)/tools/generate
$(GENERATOR): $(call shared_objects,$(call sources_in,sw/tools/generate)) $(ASSEMBLER)
	$(link)
$(BUILD)/obj/sw/tools/generate/%.o: private OBJECT_FLAGS := -Og

CORE_NAME := name: ::twistor:$(VERSION)

.PHONY: generate check-generated
generate: $(GENERATOR) ## Rewrite the files that follow from the tables in sw/isa, the programs' signatures and VERSION
	$(Q)$< $(wildcard asm/*/main.s)
	$(Q)sed -i 's/^name: .*/$(CORE_NAME)/' twistor.core

check-generated: $(GENERATOR)
	$(Q)$< --check $(wildcard asm/*/main.s)
	$(Q)grep -qxF '$(CORE_NAME)' twistor.core || { echo "twistor.core has another version: run make generate" >&2; exit 1; }
	$(Q)for header in $$($(CXX) -std=c++20 -Isw -MM $$(grep -o '[^ ]*\.cpp$$' twistor.core) | grep -o 'sw/[^ ]*\.hpp'); do \
	  grep -qF -- "- $$header:" twistor.core || { echo "twistor.core lacks $$header" >&2; exit 1; }; done

# The programs' options, as the types of Python's keywords. This one is not committed.
PYTHON_OPTIONS := python/twistor/_options.py
$(PYTHON_OPTIONS): $(BUILD)/tools/write_options $(wildcard asm/*/interface.inc)
	$(call announce,OPTIONS)
	$(Q)$< $@ $(wildcard asm/*/main.s)
lint-python: $(PYTHON_OPTIONS)
