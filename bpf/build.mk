# The kernel's half of --tls-trace. Without clang or libbpf's headers the build leaves it out.

test: TEST_PACKAGES += clang:clang libbpf-dev libnghttp2-dev libssl-dev libgnutls28-dev \
	bpftool curl:curl wget:wget openssl:openssl

CLANG ?= clang
TLS_PROGRAM := $(BUILD)/bpf/tls.bpf.o
BPF_ARCH_x86_64 := x86
BPF_ARCH_aarch64 := arm64
BPF_ARCH := $(BPF_ARCH_$(shell uname -m))
BPF_FLAGS := -target bpf -O2 -g -Wall -Wextra -D__TARGET_ARCH_$(BPF_ARCH) -I. \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch 2>/dev/null)

ifeq ($(and $(BPF_ARCH),$(shell pkg-config --atleast-version=1 libbpf 2>/dev/null && \
	$(CLANG) --print-targets 2>/dev/null | grep -ow -m1 bpf)),bpf)
BUILT_ASSETS += $(TLS_PROGRAM)
endif

# These two look for their library's header, so they are built again when that is installed.
$(BUILD)/obj/runner/observe/tls/kernel.o: $(wildcard /usr/include/bpf)
$(BUILD)/obj/runner/observe/network/http2.o: $(wildcard /usr/include/nghttp2)

$(TLS_PROGRAM): bpf/tls.bpf.c bpf/tls_event.h
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CLANG) $(BPF_FLAGS) -c -o $@ $<
