# Each folder of tb/ is one Catch2 program, linked with sw/, sim/ and the helpers of tb/support/.
# Tests include "support/catch.hpp", and see TWISTOR_SIDE. "support/paths.hpp" finds the sources and the command.
#
# A folder that needs more says so in its own test.mk:
#
#   $(call test_model,array,Vtw_pe,tw_pe,-GSide=4)             class Vtw_pe, from "Vtw_pe.h"
#   $(call test_model,array,Vbench,bench,,tb/array/bench.sv)   with files beyond rtl/files.f
#   $(call test_needs,sift,$(RTL_DEVICE) $(BUILTIN_PROGRAMS))  make_rtl_device(), builtin_program()
#   $(call test_needs,engine,$(ENGINES))                       all of sw/engine
#   $(call test_needs,cli,$(TWISTOR))                          any other file, built first

TEST_SOURCES := $(call sources_in,tb)
TEST_FOLDERS := $(filter-out support fuzz,$(sort $(foreach file,$(TEST_SOURCES),$(word 2,$(subst /, ,$(file))))))
TEST_FLAGS := -Itb $(SIM_FLAGS)
PATH_FLAGS := -DTWISTOR_SOURCE_DIR='"$(CURDIR)"' -DTWISTOR_COMMAND='"$(abspath $(TWISTOR))"' \
  -DTWISTOR_TOOLS='"$(abspath $(BUILD))/tools"'

test_objects = $(call sized_objects,$(filter tb/$(1)/%,$(TEST_SOURCES)))
test_program = $(OUT)/tests/$(1)
test_needs = $(eval $(call test_program,$(1)): $(2))

define test_model_rules
$(call model,$(2),$(3),$(4),$(5))
MODELS_OF_tb/$(1) += $(2)
$(call test_objects,$(1)): $(call model_header,$(2))
$(call test_objects,$(1)): private MODEL_INCLUDES += $(call model_include,$(2))
$(call test_program,$(1)): $(call model_library,$(2)) $(VERILATOR_RUNTIME)
endef
test_model = $(eval $(test_model_rules))

# Catch2's macros take far longer to optimise than to run. A test.mk may raise TEST_OPT for its own objects.
TEST_OPT := -O0
PRECOMPILED := $(OUT)/obj/tb/precompiled.hpp
USE_PRECOMPILED = $(if $(filter -O0,$(TEST_OPT)),-include $(PRECOMPILED) -fpch-preprocess)
$(OUT)/obj/tb/%.o: private OBJECT_FLAGS = $(TEST_OPT) $(USE_PRECOMPILED) $(TEST_FLAGS) $(MODEL_INCLUDES)
$(OUT)/obj/tb/%.o: tb/%.cpp $(PRECOMPILED).gch
	$(compile)

$(PRECOMPILED): tb/support/precompiled.hpp
	@mkdir -p $(@D) && cp $< $@
$(PRECOMPILED).gch: private OBJECT_FLAGS = -O0 $(TEST_FLAGS) -x c++-header
$(PRECOMPILED).gch: $(PRECOMPILED)
	$(compile)

# This file holds Catch2's implementation, which it asks for before the header is read.
CATCH_MAIN := tb/support/main.cpp
$(call sized_objects,$(CATCH_MAIN)): private OBJECT_FLAGS := -O0 -Itb

# The one object that knows where the checkout is, so that a compiler's cache serves the others in any checkout.
$(call sized_objects,tb/support/paths.cpp): private MODEL_INCLUDES := $(PATH_FLAGS)

TEST_SUPPORT := $(OUT)/lib/libtestsupport.a
$(TEST_SUPPORT): $(call test_objects,support)
	$(archive)

TEST_PROGRAMS := $(foreach folder,$(TEST_FOLDERS),$(call test_program,$(folder)))
$(foreach folder,$(TEST_FOLDERS),$(call test_needs,$(folder),$(call test_objects,$(folder))))
$(TEST_PROGRAMS): private LIBRARIES += $(shell pkg-config --libs catch2 2>/dev/null)
$(TEST_PROGRAMS): $(TEST_SUPPORT) $(SIM_LIBRARY) $(LIBRARY)
	$(link)

include $(wildcard tb/*/test.mk)

.PHONY: test test-programs $(TEST_FOLDERS:%=test-%)
test: test-programs ## Build and run every test; SANITIZE=1 does so under AddressSanitizer and UBSan
	@$(if $(SANITIZE),$(LARGE_STACK)) mk/run-tests $(TEST_PROGRAMS)

test-programs:
	@mk/install-packages build test
	@$(MAKE) $(PARALLEL) $(TEST_PROGRAMS)

$(TEST_FOLDERS:%=test-%): test-%: $(call test_program,%)
	@$(if $(SANITIZE),$(LARGE_STACK)) $< $(ARGS)
test-%: ## Build and run the tests of tb/NAME; ARGS goes to Catch2
	$(error There is no test folder $*: choose from $(TEST_FOLDERS))
