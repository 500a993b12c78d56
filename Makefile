# docs/testing.md describes these targets and their variables.

GOLANGCI_LINT ?= golangci-lint
FUZZTIME ?= 15s
PKGS ?= ./...
TESTFLAGS ?=
BENCH ?= .
SCALE ?= 1
ROUNDS ?=
SETTINGS ?=
SEEDS ?= 1-2000
SHRINK ?= 1
UPDATES_ONLY ?=
BINARY ?=
REPLAY ?=
MUTATE ?= internal/tf/contract internal/guard internal/run/rehearse internal/run/approval
SAMPLE ?= 0

.PHONY: build install lint tools tools-field test test-race test-field test-kills soak soak-stages bench demo fuzz dist test-release

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/steadyplan

install:
	CGO_ENABLED=0 go install ./cmd/steadyplan

# The linter's cache holds the paths of files, so one that another checkout has filled reports faults that are not here.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# Tests run without a network, so whatever they need is fetched first.
tools:
	go mod download
	go run ./test/testkit/cmd/install

tools-field: tools
	go run ./test/testkit/cmd/install -field

# Tests often wait for a provider, so more of them run at once than there are cores.
test: tools
	scripts/isolate --if-possible go test -timeout 45m -parallel 4 $(TESTFLAGS) $(PKGS)

# The race detector makes each start of steadyplan several times slower, so of the packages that start it
# only the soak's slice has it. That still watches the whole program under real engines.
test-race: PKGS = ./internal/... ./test/soak/...
test-race: tools
	scripts/isolate --if-possible go test -race -timeout 45m $(TESTFLAGS) $(PKGS)

# Runs each package that has a test which calls testkit.Field. The first line
# refuses before gigabytes are installed for nothing.
test-field: PKGS = $(sort $(dir $(shell grep -rl --include='*_test.go' -w 'testkit\.Field' ./cmd ./internal ./test)))
test-field:
	@scripts/isolate true
	$(MAKE) tools-field
	STEADYPLAN_TEST_FIELD=1 scripts/isolate go test -p 1 -count 1 -timeout 3h $(TESTFLAGS) $(PKGS)

# Every signal, to every process, at every moment. make test runs a few of them.
test-kills: tools
	STEADYPLAN_TEST_MATRIX=full scripts/isolate go test -count 1 -timeout 1h $(TESTFLAGS) \
		-run TestSignalAtEachProcessAndMoment ./test/e2e

soak: tools
	STEADYPLAN_SOAK_SEEDS=$(SEEDS) STEADYPLAN_SOAK_SHRINK=$(SHRINK) STEADYPLAN_SOAK_UPDATES_ONLY=$(UPDATES_ONLY) \
	STEADYPLAN_SOAK_BINARY='$(abspath $(BINARY))' STEADYPLAN_SOAK_REPLAY='$(abspath $(REPLAY))' \
	scripts/isolate --if-possible go test -C test/soak -count 1 -timeout 0 -run $(if $(REPLAY),TestReplay,TestSoak) $(TESTFLAGS)

soak-stages: SEEDS = 1-200
soak-stages: tools
	STEADYPLAN_SOAK_STAGES_SEEDS=$(SEEDS) STEADYPLAN_SOAK_BINARY='$(abspath $(BINARY))' \
	scripts/isolate --if-possible go test -C test/soak -count 1 -timeout 0 -run 'TestStages$$' $(TESTFLAGS)

bench:
	@scripts/isolate true
	$(MAKE) tools-field
	STEADYPLAN_TEST_FIELD=1 STEADYPLAN_BENCH_SCALE=$(SCALE) STEADYPLAN_BENCH_ROUNDS=$(ROUNDS) \
	STEADYPLAN_BENCH_SETTINGS='$(SETTINGS)' \
	scripts/isolate go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0 ./test/bench

demo:
	@go run ./test/testkit/cmd/demo

fuzz:
	scripts/fuzz $(FUZZTIME) $(PKGS)

.PHONY: mutants
mutants:
	go run ./test/testkit/cmd/mutants -sample $(SAMPLE) $(MUTATE)

dist:
	scripts/dist

# Installs steadyplan as a user would, and runs the pipeline recipes with their own tools.
test-release: export STEADYPLAN_TEST_RELEASE = 1
test-release: export STEADYPLAN_TEST_ENGINES = terraform,terraform-1.10,tofu
test-release: tools dist
	go test -count 1 -run TestToolsInstall ./test/manual
	scripts/isolate go test -count 1 -timeout 30m $(TESTFLAGS) ./test/manual
