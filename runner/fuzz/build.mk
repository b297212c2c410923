# The custom mutator. It runs inside afl-fuzz, so it takes none of CFLAGS, such as a sanitizer.

MUTATOR := $(BUILD)/lang-shims/common/libnyx-mutator.so
MUTATOR_SOURCE := runner/fuzz/mutator/mutator.c
BUILT_ASSETS += $(MUTATOR)

$(MUTATOR): $(MUTATOR_SOURCE) runner/fuzz/mutator_shm.h
	@mkdir -p $(@D)
	@echo "  CC $@"
	@$(CC) -D_GNU_SOURCE -Irunner $(NYX_CFLAGS) -O2 -fPIC -shared -s -o $@ $<
