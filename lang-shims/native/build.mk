# The preload shim. It needs x86-64 and glibc 2.35; elsewhere only system calls are observed.

PRELOAD := $(BUILD)/lang-shims/native/libnyx-preload.so
PRELOAD_SOURCES := $(sort $(wildcard lang-shims/native/src/*.c))
# It runs inside other programs, so it takes none of CFLAGS, such as a sanitizer, and it brings its
# own unwinder, since loading one would take locks.
PRELOAD_FLAGS := -O2 -fPIC -shared -fvisibility=hidden -ftls-model=initial-exec -static-libgcc \
	-U_FORTIFY_SOURCE -fcf-protection=none -Wl,-z,now,-z,defs,-s \
	-Wl,--version-script=lang-shims/native/src/versions.map

ifeq ($(shell echo DLFO_STRUCT_HAS_EH_COUNT __x86_64__ __LP64__ | \
	$(CC) -D_GNU_SOURCE -include dlfcn.h -E -P - 2>/dev/null | tail -n 1),0 1 1)
BUILT_ASSETS += $(PRELOAD)
endif

$(PRELOAD): $(PRELOAD_SOURCES) $(wildcard lang-shims/native/*/*.h lang-shims/native/src/*.map)
	@mkdir -p $(@D)
	@echo "  CC $@"
	@$(CC) -D_GNU_SOURCE -I. $(NYX_CFLAGS) $(PRELOAD_FLAGS) -o $@ $(PRELOAD_SOURCES)
