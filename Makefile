.PHONY: build plugins test conformance fuzz race race-packages other-systems soak lint mutate reference bench compare replay demo dist installs

GOTEST = go test

build: plugins
	go build -ldflags '-s -w' -o bin/ ./cmd/...

# Rebuilds the embedded WASM module, only if a check's source has changed.
plugins:
	@cd plugins && go run ./internal/pack

test:
	@cd plugins && go run ./internal/pack -check
	$(GOTEST) -timeout 15m ./...

conformance:
	$(GOTEST) -tags conformance -timeout 15m ./conformance/outside/...

# Go fuzzes one target at a time, and minimising would use up a slow one's turn.
# ONLY is a pattern for lines such as ./plugins/tests/tests_test.go:func FuzzCheck.
FUZZTIME ?= 1m
fuzz:
	@grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' . | grep -E '$(or $(ONLY),.)' | sort | { \
		while read -r place target; do \
			echo "$${place%/*} $$target"; \
			go test "$${place%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x || failed=1; \
		done; test -z "$$failed"; }

# The packages whose goroutines share state, as far as their tests are quick under the race detector.
CONCURRENT = ./cmd/internal/mcp ./cmd/internal/notify ./cmd/internal/server/... ./cmd/internal/telemetry ./cmd/internal/watch \
	./engine ./engine/internal/proxy ./evidence/journal
race-packages:
	CGO_ENABLED=1 go test -race -timeout 10m $(CONCURRENT)

# Then the slow packages, and the programs themselves. A server has no stderr, so races are logged to files.
race: export CGO_ENABLED = 1
race: export GOFLAGS += -race
race: race-packages
	go test -timeout 1h ./engine/internal/assets ./engine/internal/cycle ./engine/internal/undo ./evidence/... ./gates/... ./policies
	rm -f bin/race.*
	GORACE="log_path=$(CURDIR)/bin/race atexit_sleep_ms=0" go test -count 1 -timeout 1h ./conformance -run 'Racing|Killing|UnderARace|TestCases/^(mcp|run)$$'
	@! cat bin/race.* 2>/dev/null

CALLS ?= 100000
ROUNDS ?= 100
soak:
	go test -tags soak -count 1 -timeout 2h -v ./conformance -run TestSoak -calls $(CALLS) -rounds $(ROUNDS)

other-systems:
	GOOS=darwin GOARCH=arm64 go build ./cmd/...
	GOOS=windows GOARCH=amd64 go build ./cmd/...

lint:
	go vet -tags conformance,dist,soak ./...
	golangci-lint run
	regal lint policies

# Breaks each built-in rule in every small way, and demands that a Rego test fails.
mutate:
	go run ./conformance/mutate $(ONLY)

# Rewrites docs/reference.
reference:
	UPDATE=1 go test ./cmd/uah ./conformance -run Reference

bench: build
	go run ./conformance/bench $(ONLY)

# Shows what the integrity gate makes of the latest commits of REPOSITORY. It runs that repository's tests.
COMMITS = 100
replay: build
	@PATH="$(CURDIR)/bin:$$PATH" go run ./conformance/replay -commits $(COMMITS) -setup "$$SETUP" "$$REPOSITORY"

# Plays tasks through real clients under each guard. docs/comparison.md explains ONLY and LIVE.
compare: build
	go run ./conformance/compare -live "$(LIVE)" $(ONLY)

demo: build
	@PATH="$(CURDIR)/bin:$$PATH" sh conformance/demo/run.sh

# Writes the archives and packages into dist/. TARGETS, such as linux/amd64, limits the platforms.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
dist: plugins
	rm -rf dist
	go run -tags dist ./cmd/internal/dist -version '$(VERSION)' -targets '$(TARGETS)'

# Installs uah in every way that docs/install.md gives, from the last commit, and runs the main job with each.
installs:
	go test -tags conformance,dist -count 1 -timeout 1h -v ./conformance/outside/packages
