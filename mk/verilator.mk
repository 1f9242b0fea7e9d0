# Verilated models, and the harness in sim/.

# rtl/files.f is the one list of RTL files: paths from the project's root, packages first.
RTL_FILES := $(shell sed -E 's,(//|\x23).*,,' rtl/files.f 2>/dev/null)

# The chosen sizes, as the parameters of `twistor` and of the modules around tw_core
TOP_SIZES := SIDE=$(N) $(foreach size,LOCAL_WORDS CONTROL_WORDS DATA_BYTES TABLE_WORDS,$(size)=$($(size)))
CORE_SIZES := Side=$(N) LocalWords=$(LOCAL_WORDS) ControlWords=$(CONTROL_WORDS) DataBytes=$(DATA_BYTES) TableWords=$(TABLE_WORDS)

VERILATOR ?= verilator
VERILATOR_INCLUDE := $(shell $(VERILATOR) --getenv VERILATOR_ROOT 2>/dev/null)/include
VERILATOR_CXXFLAGS := -isystem $(VERILATOR_INCLUDE) -isystem $(VERILATOR_INCLUDE)/vltstd
VERILATOR_FLAGS := --cc --assert -O3 --x-assign unique --x-initial unique $(MODEL_FLAGS)
MODEL_OPT := -O1
# From 5.050 on, Verilator compresses waveforms with the system's lz4.
LIBRARIES += -llz4

VERILATOR_RUNTIME := $(BUILD)/lib/libverilated.a
$(VERILATOR_RUNTIME): $(addprefix $(BUILD)/obj/verilator/,verilated.o verilated_threads.o verilated_fst_c.o verilated_cov.o)
	$(archive)
$(BUILD)/obj/verilator/%.o: $(VERILATOR_INCLUDE)/%.cpp mk/cxx.mk
	$(call announce,CXX,$(<F))
	$(Q)$(CCACHE) $(CXX) -std=c++20 -O2 -w $(PIC) $(VERILATOR_CXXFLAGS) -c $< -o $@

# Every model's headers are in this folder's subfolders, which compile commands name with model_include.
model_header = $(OUT)/models/$(1)/$(1).h
model_library = $(OUT)/models/$(1)/$(1)__ALL.a
model_include = -isystem $(OUT)/models/$(1)

# $(call model,CLASS,TOP,FLAGS,FILES) gives the rules that turn module TOP into the C++ class CLASS.
# FLAGS are Verilator's, such as -GSide=4. FILES are SystemVerilog beyond rtl/files.f.
define model
MODELS += $(1)
$(OUT)/models/$(1)/verilated.stamp: $(RTL_FILES) $(4) $(wildcard rtl/files.f) $(lastword $(MAKEFILE_LIST))
	$$(call announce,VERILATE,$(1))
	$(Q)$(VERILATOR) $(VERILATOR_FLAGS) --prefix $(1) --top-module $(2) --Mdir $$(@D) $(3) \
	  $(filter %.vlt,$(4)) $(RTL_FILES) $(filter-out %.vlt $(RTL_FILES),$(4))
	@touch $$@
$(call model_header,$(1)): $(OUT)/models/$(1)/verilated.stamp ;
$(call model_library,$(1)): $(OUT)/models/$(1)/verilated.stamp
	$$(call announce,MODEL,$(1))
	$(Q)$$(MAKE) -s -C $$(@D) -f $(1).mk $$(@F) OBJCACHE=$(CCACHE) OPT_FAST='$$(MODEL_OPT) $(PIC)' OPT_SLOW='$(PIC)' >/dev/null
	@touch $$@
endef

# The whole core, as users instantiate it. Only sim/rtl_*.cpp see its header; the rest of sim/ builds without it.
CORE := Vtw_core
CORE_TOP := twistor
CORE_FLAGS := $(TOP_SIZES:%=-G%) --trace-fst --trace-structs
CORE_FILES := $(wildcard sim/*.vlt sim/*.sv)
$(eval $(call model,$(CORE),$(CORE_TOP),$(CORE_FLAGS),$(CORE_FILES)))
$(call model_library,$(CORE)): MODEL_OPT := -O2

SIM_FLAGS := -Isim -DTWISTOR_SIDE=$(N) $(VERILATOR_CXXFLAGS)
SIM_SOURCES := $(call sources_in,sim)
RTL_DEVICE_OBJECTS := $(call sized_objects,$(filter sim/rtl_%,$(SIM_SOURCES)))

$(OUT)/obj/sim/%.o: private OBJECT_FLAGS := $(SIM_FLAGS) $(call model_include,$(CORE))
$(OUT)/obj/sim/%.o: sim/%.cpp
	$(compile)
$(RTL_DEVICE_OBJECTS): $(call model_header,$(CORE))
MODELS_OF_sim := $(if $(RTL_DEVICE_OBJECTS),$(CORE))

SIM_LIBRARY := $(OUT)/lib/libsim.a
$(SIM_LIBRARY): $(filter-out $(RTL_DEVICE_OBJECTS),$(call sized_objects,$(SIM_SOURCES)))
	$(archive)

# What a program links to call make_rtl_device().
RTL_DEVICE := $(if $(RTL_DEVICE_OBJECTS),$(RTL_DEVICE_OBJECTS) $(call model_library,$(CORE)) $(VERILATOR_RUNTIME))
