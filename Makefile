# One set of build settings for every target, so that they all share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(sort $(GOFLAGS) -trimpath)

# hack/programs.sh puts here what PATH lacks.
TOOLS := $(CURDIR)/.tools
export PATH := $(PATH):$(TOOLS)/bin
# A cache shared with another checkout would report its paths, which the exclusions do not match.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS = -s -w -X main.version=$(VERSION)
MODULES := . tools test
FUZZ ?= .
FUZZTIME ?= 30s
SEED ?= 0
FAULTS ?= 1000
DURATION ?= 20m

# `make vet` does the vetting. Go cannot see the programs that the test module starts, so it must not cache those results.
GO_TEST := go test -vet=off
WITH_DAEMON := SYNCD_BIN="$(CURDIR)/bin/syncd"
GO_TEST_REAL := $(WITH_DAEMON) go test -C test -vet=off -count=1 -timeout=20m

.DEFAULT_GOAL := build
.PHONY: build demo bench soak test-faults test test-quick test-race test-integration test-e2e programs fuzz vet lint verify-generated help

# Tests and measurements wait on clocks, so they must not compete for the processors.
.NOTPARALLEL:

build: ## Build bin/syncd
	go build -ldflags "$(LDFLAGS)" -o bin/syncd ./cmd/syncd

demo: build ## Show a rotation, a bad one that is stopped, and a rollback, on a local API server
	@hack/apiserver.sh
	@$(WITH_DAEMON) go run -C test ./cmd/demo

# Linux maps about 7 MiB more of a file that the linker has just written than of one that was copied, unpacked
# from an image, or read from disk. So the benchmark runs a copy.
bench: build ## Measure against the targets; ARGS=-h lists the options
	@hack/apiserver.sh
	@mkdir -p "$(TOOLS)" && cp -f bin/syncd "$(TOOLS)/syncd-bench"
	@SYNCD_BIN="$(TOOLS)/syncd-bench" go run -C test ./cmd/bench $(ARGS)

soak: build programs ## Check that DURATION of refreshes and churn leaves memory, goroutines, connections and series flat
	@$(WITH_DAEMON) go run -C test ./cmd/soak -duration $(DURATION)

test: test-quick test-race test-integration test-e2e ## Run every test

test-quick: ## Run the tests that need nothing but Go
	$(GO_TEST) ./...

# These compute for long on one goroutine. The detector makes that take minutes, so only test-quick runs them.
LONG_COMPUTATIONS := TestRunawaysAreRefused|TestALoopOfSlowCallsIsRefusedBeforeItsWork|TestLoopsOverManyKeysFit

test-race: ## Run the tests of internal/ under the race detector, which needs a C compiler
	CGO_ENABLED=1 $(GO_TEST) -race -skip '$(LONG_COMPUTATIONS)' ./internal/...

test-integration: build programs ## Test the build tools, and the chart, CRDs and providers against real programs
	cd tools && $(GO_TEST) ./...
	$(GO_TEST_REAL) -p 2 $$(go list -C test ./... | grep -v '/e2e$$')

test-e2e: build programs ## Play the end-to-end cases; RUN=TestCases/parity/aws selects some
	$(GO_TEST_REAL) ./e2e -run '$(RUN)' $(ARGS)

test-faults: build ## Inject FAULTS faults and check every version of every Secret; SEED repeats a run
	@hack/programs.sh kube-apiserver kube-controller-manager
	$(GO_TEST_REAL) -timeout=0 ./faults -v -run TestStorm -seed $(SEED) -faults $(FAULTS)

programs: ## Fetch the programs that the tests need and PATH lacks
	@hack/programs.sh kube-apiserver kube-controller-manager kubectl helm vault moto_server promtool argocd redis-server helm3 kustomize

fuzz: ## Run each fuzz test that matches FUZZ for FUZZTIME
	@hack/fuzz.sh '$(FUZZTIME)' '$(FUZZ)'

vet: ## Run go vet on every module
	@for module in $(MODULES); do (set -x; go vet -C $$module ./...) || exit; done

lint: ## Run actionlint on the workflow, and golangci-lint on every module, tests included
	@hack/programs.sh actionlint golangci-lint
	actionlint .github/workflows/*.yaml
	@for module in $(MODULES); do (set -x; cd $$module && golangci-lint run ./...) || exit; done

verify-generated: ## Fail if the generated files are out of date
	@hack/verify-generated.sh

-include manifests/manifests.mk

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
