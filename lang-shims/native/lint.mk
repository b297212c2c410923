# The Go and Rust helpers, and the C helper as each standard that it promises. lint-c has the rest.

TEST_PACKAGES += g++:g++ golang-go:go rustc:rustc rustfmt:rustfmt rust-clippy:clippy-driver \
	libsqlite3-dev libpq-dev libmariadb-dev libcurl4-openssl-dev

NATIVE_HELPER := lang-shims/native/helper/nyx_probe
HELPER_WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fsyntax-only

.PHONY: lint-native
lint-native:
	! gofmt -l $(NATIVE_HELPER).go | grep .
	CGO_ENABLED=0 go vet $(NATIVE_HELPER).go
	rustfmt --check --edition 2021 $(NATIVE_HELPER).rs
	@mkdir -p $(BUILD)
	MAKEFLAGS= clippy-driver --edition 2021 --crate-type lib --emit metadata \
		-o $(BUILD)/nyx_probe.rmeta -D warnings $(NATIVE_HELPER).rs
	$(CC) -std=c99 $(HELPER_WARNINGS) -x c $(NATIVE_HELPER).h
	$(CXX) -std=c++11 $(HELPER_WARNINGS) -x c++ $(NATIVE_HELPER).h
