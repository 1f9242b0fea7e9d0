# Host C++: sw/ below sw/engine becomes one library, and each sw/tools/NAME.cpp the build-time program build/tools/NAME.

CCACHE := $(shell command -v ccache)
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime
CXXFLAGS ?= -O2
WARNINGS := -Wall -Wextra -Wconversion
# Other compilers warn about other things, so only a checkout treats warnings as errors. WERROR= turns that off.
WERROR ?= $(if $(wildcard .git),-Werror)
# Every object can go into a shared library. Nothing replaces its functions there, so they may still be inlined.
PIC := -fPIC -fno-semantic-interposition
BASE_FLAGS := -std=c++20 $(WARNINGS) $(PIC) -Isw
# The other files of mk/ add to these. A program keeps only those that it uses.
LIBRARIES := -lfmt -lpng -ljpeg -lz -pthread
LINKER := $(if $(shell command -v mold),$(shell $(CXX) -fuse-ld=mold -Wl,--version >/dev/null 2>&1 && echo -fuse-ld=mold))

ifdef SANITIZE
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
override CXXFLAGS += -g1 -D_GLIBCXX_ASSERTIONS $(SANITIZERS)
override LDFLAGS += $(SANITIZERS)
WERROR :=
endif
export LSAN_OPTIONS := suppressions=$(CURDIR)/tb/leaks.supp:print_suppressions=0
# AddressSanitizer's frames are several times as large, and the assembler's deepest expression needs room for them.
LARGE_STACK := ulimit -s 65536;

sources_in = $(sort $(shell find $(1) -name '*.cpp' 2>/dev/null))
shared_objects = $(patsubst %.cpp,$(BUILD)/obj/%.o,$(1))
sized_objects = $(patsubst %.cpp,$(OUT)/obj/%.o,$(1))

define compile
$(call announce,CXX,$<)
$(Q)$(CCACHE) $(CXX) $(BASE_FLAGS) $(WERROR) $(CPPFLAGS) $(CXXFLAGS) $(OBJECT_FLAGS) $(HEADER_FLAGS) -MMD -MP -c $< -o $@
endef

define archive
$(call announce,AR)
$(Q)rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)
endef

define link
$(call announce,LINK)
$(Q)$(CXX) $(LINKER) $(LDFLAGS) -o $@ $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
  -Wl,--as-needed $(LIBRARIES)
endef

# It serves every level of optimisation but -O0.
COMMON_HEADERS := $(BUILD)/obj/precompiled.hpp
$(COMMON_HEADERS): sw/precompiled.hpp
	@mkdir -p $(@D) && cp $< $@
$(COMMON_HEADERS).gch: private OBJECT_FLAGS := -x c++-header
$(COMMON_HEADERS).gch: $(COMMON_HEADERS)
	$(compile)

$(BUILD)/obj/sw/%.o: private HEADER_FLAGS := -include $(COMMON_HEADERS) -fpch-preprocess
$(BUILD)/obj/sw/%.o: sw/%.cpp $(COMMON_HEADERS).gch
	$(compile)
$(BUILD)/obj/sw/iss/%.o $(BUILD)/obj/sw/programs/sift/golden/%.o: private OBJECT_FLAGS := -O3

# The driver sees only the compiler's own headers, which keeps it freestanding. A simulated bus throws through it.
DRIVER := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard sw/driver/*.c))
DRIVER_FLAGS = -std=c99 -ffreestanding -nostdinc -isystem $(shell $(CC) -print-file-name=include) -fexceptions
$(DRIVER): $(BUILD)/obj/%.o: %.c
	$(call announce,CC,$<)
	$(Q)$(CCACHE) $(CC) $(DRIVER_FLAGS) $(PIC) $(WARNINGS) $(WERROR) -O2 $(SANITIZERS) -MMD -MP -c $< -o $@

LIBRARY := $(BUILD)/lib/libtwistor.a
LIBRARY_SOURCES := $(filter-out sw/cli/% sw/engine/% sw/tools/%,$(call sources_in,sw))
$(LIBRARY): $(call shared_objects,$(LIBRARY_SOURCES)) $(DRIVER)
	$(archive)

$(BUILD)/tools/%: $(BUILD)/obj/sw/tools/%.o $(LIBRARY)
	$(link)

-include $(shell find $(sort $(BUILD)/obj $(OUT)/obj) -name '*.d' 2>/dev/null)
