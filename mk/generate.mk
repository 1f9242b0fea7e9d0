# What is written from the tables in sw/isa and committed: rtl/tw_isa_pkg.sv, the driver's registers, tables in docs/.

GENERATOR := $(BUILD)/tools/generate
$(GENERATOR): $(call shared_objects,$(call sources_in,sw/tools/generate) sw/isa/array_op.cpp)
	$(link)
$(BUILD)/obj/sw/tools/generate/%.o: private OBJECT_FLAGS := -Og

CORE_NAME := name: ::twistor:$(VERSION)

.PHONY: generate check-generated
generate: $(GENERATOR) ## Rewrite the files that follow from the tables in sw/isa, and from VERSION
	$(Q)$<
	$(Q)sed -i 's/^name: .*/$(CORE_NAME)/' twistor.core

check-generated: $(GENERATOR)
	$(Q)$< --check
	$(Q)grep -qxF '$(CORE_NAME)' twistor.core || { echo "twistor.core has another version: run make generate" >&2; exit 1; }
	$(Q)for header in $$($(CXX) -std=c++20 -Isw -MM $$(grep -o '[^ ]*\.cpp$$' twistor.core) | grep -o 'sw/[^ ]*\.hpp'); do \
	  grep -qF -- "- $$header:" twistor.core || { echo "twistor.core lacks $$header" >&2; exit 1; }; done
