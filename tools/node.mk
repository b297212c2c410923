# The JavaScript linters and database drivers. Included by the Makefile.

NODE_PREFIX = $(shell node -p 'path.resolve(fs.realpathSync(process.execPath), "../..")')
NODE_BIN = $(TOOLS)/node_modules/.bin

.PHONY: lint-node

# better-sqlite3 is compiled against this Node's own headers, so nothing but the registry is
# needed, and without optimisation, which takes a fifth of the time.
$(TOOLS)/node.stamp: tools/package.json
	@mkdir -p $(@D)
	cp $< $(@D)/package.json
	cd $(@D) && npm_config_nodedir='$(NODE_PREFIX)' npm_config_build_from_source=true \
		CFLAGS=-O0 CXXFLAGS=-O0 JOBS=max MAKEFLAGS= \
		npm install --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@

lint-node: $(TOOLS)/node.stamp
	NODE_PATH=$(abspath $(TOOLS))/node_modules $(NODE_BIN)/eslint --config tools/eslint.config.js .
	$(NODE_BIN)/tsc --project tools/tsconfig.json --typeRoots $(TOOLS)/node_modules/@types
