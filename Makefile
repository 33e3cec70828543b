# Everything here is a go command or two; docs/design/contributing.md explains each.

LINT_VERSION := 2.12.2
LINT         := .bin/golangci-lint-$(LINT_VERSION)
SWEEP        := go run ./internal/dev/gallery/sweep
PLATFORMS    := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
RELEASE      ?= $(shell git describe --tags --always --dirty)

# For the workflows that raftlab bundle and raftlab new write.
ACTIONLINT_VERSION := 1.7.12
ACTIONLINT         := .bin/actionlint-$(ACTIONLINT_VERSION)

# For the JSDoc types of the page's script.
TYPESCRIPT_VERSION := 6.0.3

# The releases whose programs, files and starters must keep working, and the one that the benchmarks compare with.
RELEASES := c34279be0f6de15f9d20eefb84e28f9fa87f2693 31cd653d2dcd7620dba2f7d6ddafdf8f6cfb8227
RELEASED ?= $(firstword $(RELEASES))
# The benchmarks of a hunt, and of a new user's start, compare with this one.
LATEST := $(lastword $(RELEASES))

.PHONY: test slow firefox lint compat sample soak gallery causes silence names variations hunts fuzz bench picture dist wine

# The packages in which goroutines share state. The others mostly start workers or compute.
RACED := ./labrpc/... ./raft/... ./kvraft/... ./shardkv/... ./lab ./lab/drive ./lab/tests ./internal/grading/grade

test:
	go test -short $(filter-out $(shell go list $(RACED)),$(shell go list ./...))
	go test -short -race $(RACED)
	@go test -v -run BrowserIsInstalled ./internal/view/page

# The packages that have a test which make test skips.
slow:
	go test -timeout 30m $(addprefix ./,$(sort $(dir $(shell git grep -lF slow.Test -- '*_test.go'))))

firefox:
	RAFTLAB_BROWSER=$(firstword $(shell command -v firefox || command -v firefox-esr) firefox) RAFTLAB_REQUIRE_BROWSER=1 go test ./internal/view/page

# The linter's cache holds absolute paths, so a checkout must not share it with another.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.bin/lint-cache
lint: $(LINT) $(ACTIONLINT)
	go build ./...
	npx --yes --package typescript@$(TYPESCRIPT_VERSION) tsc --project internal/view/page/script
	$(LINT) run ./...
	RAFTLAB_ACTIONLINT=$(CURDIR)/$(ACTIONLINT) go test ./internal/grading/bundle ./internal/starter -run Actionlint

$(ACTIONLINT):
	GOBIN=$(CURDIR)/.bin go install github.com/rhysd/actionlint/cmd/actionlint@v$(ACTIONLINT_VERSION)
	mv .bin/actionlint $@

$(LINT):
	GOBIN=$(CURDIR)/.bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
	mv .bin/golangci-lint $@

compat:
	internal/dev/compat.sh $(RELEASES)

# Each commit draws its own few exhibits, so that over time CI tries them all.
sample: DRAW = $(SWEEP) -draw $(shell git rev-parse HEAD)
sample:
	$(DRAW) -sample 1 variations
	$(DRAW) -sample 2 -quick bugs
	$(DRAW) -sample 1 -tests 6 silence
	$(DRAW) -sample 1 -quick names

soak:
	go test ./internal/dev/randomtest -v -timeout 0 -run 'TestRandomFaults$$|WithoutDedup' -seeds 1000
	go test ./internal/dev/randomtest -v -timeout 0 -run WithExpiry -seeds 500
	go test ./internal/dev/randomtest -v -timeout 0 -run 'WithChanges|FindEachFlaw' -seeds 2000
	go test ./internal/dev/randomtest -v -timeout 0 -run 'AndReconfiguration|ShardedSeed' -seeds 1000
	go test ./internal/dev/randomtest -v -timeout 0 -run ReconfigurationFinds -seeds 100

gallery:
	$(SWEEP) -seeds 10 bugs
	$(SWEEP) -seeds 10 slips
	RAFTLAB_REQUIRE_BROWSER=1 go test ./internal/view/page -timeout 0 -run Gallery -gallery

causes:
	$(SWEEP) causes

silence:
	$(SWEEP) silence

names:
	$(SWEEP) -quick names

variations:
	$(SWEEP) -seeds 200 reference
	$(SWEEP) -seeds 20 variations

hunts:
	$(SWEEP) hunt

fuzz:
	@set -e; for folder in $$(git grep -l '^func Fuzz' -- '*_test.go' | xargs -n 1 dirname | sort -u); do \
		for target in $$(go test ./$$folder -list '^Fuzz' | grep '^Fuzz'); do \
			go test ./$$folder -run '^$$' -fuzz "^$$target$$" -fuzztime 1m -fuzzminimizetime 1x; \
		done; \
	done

# make bench ONLY=Start runs those whose names match.
bench: .bin/raftlab-$(RELEASED) .bin/raftlab-$(LATEST)
	@RAFTLAB_RELEASED=$(CURDIR)/$< RAFTLAB_LATEST=$(CURDIR)/.bin/raftlab-$(LATEST) go run ./internal/dev/benchreport -only '$(ONLY)'

# The source stays, as a benchmark runs its tests.
.bin/raftlab-%:
	mkdir -p $@.src && git archive $* | tar -x -C $@.src
	go build -C $@.src -o $(CURDIR)/$@ ./cmd/raftlab

picture:
	go run ./internal/dev/picture docs/playground.png

wine:
	internal/dev/wine.sh $(CURDIR)/.bin/wine

# The archives are for students, so they hold the playground's engine and not its source.
dist:
	go run ./internal/dev/prebuild internal/view/engine/prebuilt.js
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=raftlab-$(RELEASE)-$$os-$$arch; \
		mkdir -p dist/$$name; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -tags dist -trimpath -ldflags '-s -w -X main.release=$(RELEASE)' -o dist/$$name/ ./cmd/raftlab; \
		cp -R README.md CHANGELOG.md docs dist/$$name/; \
		go test ./internal/dev/prebuild -count 1 -run Folder -folder $(CURDIR)/dist/$$name; \
		if [ $$os = windows ]; then archive=$$name.zip; else archive=$$name.tar.gz; fi; \
		(cd dist; rm -f $$archive; case $$archive in *.zip) zip -qr $$archive $$name;; *) tar -czf $$archive $$name;; esac; rm -r $$name); \
		echo dist/$$archive; \
	done
