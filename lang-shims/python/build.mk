# The shim's bytecode, for the Python that this machine has. It spares a worker of that version a
# fifth of its start; any other compiles the sources.

PYTHON ?= python3
PYTHON_TAG := $(shell $(PYTHON) -I -S -c 'import sys; print(sys.implementation.cache_tag)' 2>/dev/null)
PYTHON_MODULES := $(sort $(shell find lang-shims/python/nyx_shim -name '*.py'))
PYTHON_BYTECODE := $(foreach module,$(PYTHON_MODULES), \
	$(BUILD)/$(dir $(module))__pycache__/$(notdir $(module:.py=.$(PYTHON_TAG).pyc)))

ifneq ($(PYTHON_TAG),)
BUILT_ASSETS += $(PYTHON_BYTECODE)

# Unpacking changes a source's time, so the bytecode must not depend on it.
$(PYTHON_BYTECODE) &: $(PYTHON_MODULES)
	@echo "  PYC $(BUILD)/lang-shims/python"
	@$(PYTHON) -I -S -c 'import sys, py_compile as c, importlib.util as u; [c.compile( \
		each, f"$(BUILD)/{u.cache_from_source(each)}", doraise=True, \
		invalidation_mode=c.PycInvalidationMode.UNCHECKED_HASH) for each in sys.argv[1:]]' $^
endif
