# Each tb/fuzz/NAME.cpp is a libFuzzer target, with seeds in tb/fuzz/NAME/ and words in tb/fuzz/NAME.dict.

FUZZ_SECONDS := 60
FUZZERS := $(basename $(notdir $(wildcard tb/fuzz/*.cpp)))
FUZZ := build/fuzz
FUZZ_FLAGS := -O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all

$(FUZZ)/obj/%.o: %.cpp
	$(call announce,CXX,$<)
	$(Q)$(CCACHE) clang++ $(BASE_FLAGS) -w $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

FUZZED_SOURCES := $(call sources_in,sw/assembler sw/compiler sw/features sw/files sw/image sw/isa) \
  $(filter-out %/host.cpp,$(call sources_in,sw/programs/mpeg2))
$(FUZZ)/parsers.a: $(FUZZED_SOURCES:%.cpp=$(FUZZ)/obj/%.o)
	$(archive)

$(FUZZ)/bin/%: $(FUZZ)/obj/tb/fuzz/%.o $(FUZZ)/parsers.a
	$(call announce,LINK)
	$(Q)clang++ $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: ## Fuzz each parser for FUZZ_SECONDS (60) under sanitizers; fuzz-NAME does one
	@mk/install-packages build fuzz
	@$(MAKE) $(PARALLEL) --output-sync $(FUZZERS:%=fuzz-%)

$(FUZZERS:%=fuzz-%): fuzz-%: $(FUZZ)/bin/%
	@mkdir -p $(FUZZ)/corpus/$*
	$(Q)$(LARGE_STACK) $< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=$(FUZZ)/$*- \
	  $(addprefix -dict=,$(wildcard tb/fuzz/$*.dict)) $(FUZZ)/corpus/$* $(wildcard tb/fuzz/$*/) 2>$(FUZZ)/$*.log \
	  || { tail -n 60 $(FUZZ)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(FUZZ)/$*.log)"

-include $(shell find $(FUZZ)/obj -name '*.d' 2>/dev/null)
