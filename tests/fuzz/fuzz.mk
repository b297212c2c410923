# Fuzzing nyx-dyn's own parsers. Included by tests/tests.mk.
#
# make test-seeded     a short run that is the same each time; part of test-sanitized
# make fuzz-parsers    coverage-guided, under ASan and UBSan, FUZZ_SECONDS each; takes -j and -k
# make fuzz-growth     looks for time that grows faster than the input
#
# FUZZ_ENTRIES='json shell' chooses among them. Inputs and logs are kept in $(BUILD)/fuzz/.

FUZZ_SOURCES := $(sort $(wildcard tests/fuzz/entries/*.c))
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(FUZZ_SOURCES) tests/fuzz/fuzz.c tests/fuzz/mutate.c)
FUZZ_ENTRIES ?= $(shell sed -n 's/^FUZZ_ENTRY(\(.*\)).*/\1/p' $(FUZZ_SOURCES))
FUZZ_SECONDS ?= 600
GROWTH_SECONDS ?= 20
FUZZ_CC ?= clang
GUIDED := $(BUILD)/guided/tests/fuzz/guided
# Noting who allocated each block would take most of the time. `seeded ENTRY FILE` shows it.
QUICK_ASAN := ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16

.PHONY: test-seeded fuzz-parsers fuzz-built fuzz-growth

$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(FUZZ_OBJECTS) $(BUILD)/libnyx.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(NYX_LDLIBS)

test-seeded: $(BUILD)/tests/fuzz/seeded
	@$<

# Debian has libFuzzer in libclang-rt-dev.
fuzz-built:
	@$(MAKE) BUILD=$(BUILD)/guided CC='$(FUZZ_CC)' LDFLAGS=-fsanitize=fuzzer \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(GUIDED)

fuzz-parsers: $(FUZZ_ENTRIES:%=fuzz-parser-%)

fuzz-parser-%: fuzz-built
	@mkdir -p $(BUILD)/fuzz/$*
	@NYX_FUZZ_ENTRY=$* NYX_FUZZ_CORPUS=$(BUILD)/fuzz/$* $(QUICK_ASAN) \
		$(GUIDED) -max_total_time=$(FUZZ_SECONDS) \
		-max_len=8192 -artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/$* \
		2>$(BUILD)/fuzz/$*.log || { tail -n 60 $(BUILD)/fuzz/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/fuzz/$*.log)"

fuzz-growth: $(BUILD)/tests/fuzz/growth
	@mkdir -p $(BUILD)/fuzz
	@$< $(BUILD)/fuzz $(GROWTH_SECONDS) $(FUZZ_ENTRIES)
