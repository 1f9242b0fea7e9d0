# The Python package. pip reaches this through setup.py.

PYTHON_BUILD := $(OUT)/python
NATIVE_SOURCES := $(wildcard python/native/*.cpp)

# $(call python_includes,INTERPRETER)
python_includes = $(patsubst -I%,-isystem %,$(shell $(1) -m pybind11 --includes))

# Objects suit one version of Python, which the module's name gives.
ifdef PYTHON_MODULE
NATIVE := $(PYTHON_BUILD)/$(notdir $(PYTHON_MODULE))
NATIVE_OBJECTS := $(NATIVE_SOURCES:python/native/%.cpp=$(NATIVE:.so=)/%.o)
$(NATIVE_OBJECTS): private OBJECT_FLAGS = -O1 -fvisibility=hidden -Wno-attributes $(call python_includes,$(PYTHON))
$(NATIVE_OBJECTS): $(NATIVE:.so=)/%.o: python/native/%.cpp
	$(compile)
$(NATIVE): private LDFLAGS += -shared -Wl,--exclude-libs,ALL
$(NATIVE): $(NATIVE_OBJECTS) $(ENGINES)
	$(link)
-include $(NATIVE_OBJECTS:.o=.d)

# The command finds the microcode library beside itself, as it does everywhere.
.PHONY: python-parts
python-parts:
	@mk/install-packages build
	@$(MAKE) $(PARALLEL) $(NATIVE) $(TWISTOR) $(PYTHON_OPTIONS)
	install -D -m 644 $(PYTHON_OPTIONS) "$${PYTHON_MODULE%/*}/_options.py"
	install -D -s $(NATIVE) "$$PYTHON_MODULE"
	install -D -s $(TWISTOR) "$${PYTHON_MODULE%/*}/bin/twistor"
	cd "$${PYTHON_MODULE%/*}" && rm -rf share && mkdir -p share/twistor && cp -r "$(CURDIR)/asm" share/twistor
endif

PYTHON_TOOLS := $(PYTHON_BUILD)/venv
WHEEL_TOOLS := $(PYTHON_BUILD)/wheel-tools
$(PYTHON_TOOLS)/installed: python/tests/requirements.txt
	$(install_requirements)
$(WHEEL_TOOLS)/installed: mk/wheel-requirements.txt
	$(install_requirements)

# Runs the C that a test exports, on the RTL.
C_HOST := $(PYTHON_BUILD)/c_host
$(PYTHON_BUILD)/c_host.o: private OBJECT_FLAGS := -O0 -Isim -Isw/driver
$(PYTHON_BUILD)/c_host.o: python/tests/c_host.cpp
	$(compile)
$(C_HOST): $(PYTHON_BUILD)/c_host.o $(RTL_DEVICE) $(SIM_LIBRARY) $(LIBRARY)
	$(link)
-include $(PYTHON_BUILD)/c_host.d

WHEEL := $(PYTHON_BUILD)/dist/*.whl
.PHONY: wheel test-python check-wheel
wheel: $(WHEEL_TOOLS)/installed ## Build the Python package's wheel, with the libraries that it needs, in build/python/dist
	@mk/install-packages build python
	@rm -rf $(PYTHON_BUILD)/{dist,unrepaired} $(BUILD)/python/setuptools
	+$(Q)WERROR='$(WERROR)' $(WHEEL_TOOLS)/bin/pip wheel --quiet --disable-pip-version-check --no-deps -w $(PYTHON_BUILD)/unrepaired .
	$(Q)PATH="$(abspath $(WHEEL_TOOLS))/bin:$$PATH" auditwheel repair -w $(PYTHON_BUILD)/dist $(PYTHON_BUILD)/unrepaired/*.whl

test-python: wheel $(PYTHON_TOOLS)/installed ## Install that wheel, and test it and the Python examples; ARGS goes to pytest
	$(Q)$(PYTHON_TOOLS)/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps $(WHEEL)
	@$(MAKE) $(C_HOST)
	$(Q)TWISTOR_C_HOST=$(abspath $(C_HOST)) PYTHONDONTWRITEBYTECODE=1 $(PYTHON_TOOLS)/bin/pytest -q python/tests $(ARGS)

check-wheel: wheel ## Try that wheel on a new system that has only Python; this needs root
	@mk/install-packages chroot
	$(Q)tb/install/check-wheel $(BUILD)/bare-system $(WHEEL_TOOLS)/bin/pip $(WHEEL)
