# make          an optimised build/
# make demo     davit on a private cluster, until Ctrl-C; with ONCE=1 it exits by itself
# make test     every test, once
# make sanitize the unit tests under ASan and UBSan, the threaded tests under TSan, and UPGRADES (20)
#               reloads of a host under each
# make bench    davit against a peer (bench-peer), against release 1.0 or another BASELINE (bench-baseline),
#               and on a far, slow or crowded cluster (bench-conditions); the router against nginx
#               (bench-router); the node agent at rest (bench-nodeagent); and the time to build a plugin
#               (bench-sdk); see docs/performance.md
# make chaos    every plugin but the router under faults: FAULTS (200) of them, chosen by SEED (1); with HTTP2=1
#               every host watches over HTTP/2
# make sweep    every fault at every request of each plugin's main scenarios
# make platforms the slow tests of other machines, which docs/development.md lists
# make injection INJECTION_PODS (2000) generated Pods through both injecting plugins, chosen by INJECTION_SEED
# make upgrade-test a Helm upgrade under load from release 1.0 or another BASELINE, and that release's plugin
#               sources on this SDK; see docs/compatibility.md
# make package  a .deb and a .tar.gz in build/packages
# make lint     clang-format, shellcheck and clang-tidy
# make format   rewrites C and C++ in the project's format
# make clean    removes the build directories
#
# Each target first installs what it needs and the machine lacks.

.PHONY: all configure demo test sanitize bench chaos sweep injection upgrade-test package lint format clean
.PHONY: bench-peer bench-baseline bench-conditions bench-router bench-nodeagent bench-sdk
.PHONY: platforms test-debian12 test-debian13 test-install test-cgroup2 test-newest test-arm64 test-release
.NOTPARALLEL:

# The tests spend most of their time waiting for a server, so three programs run for each core.
# The two variables make the Go programs of Kubernetes use less CPU. With GOGC=400 they collect garbage less
# often, and with GOMAXPROCS=1 they do not wake threads for which no core is free.
CTEST = GOGC=400 GOMAXPROCS=1 ctest --output-on-failure --no-tests=error --parallel $(shell echo $$((3 * $$(nproc))))
CONFIGURE = cmake --preset release --log-level=WARNING
RELOADED = davit plugin_crashing plugin_sandbox
# GCC 12's LeakSanitizer sometimes misreads the bounds of a loaded library's thread-local storage, and crashes.
ASAN_WITH_PLUGINS = ASAN_OPTIONS=intercept_tls_get_addr=0
# The exit status 77 means that the test was skipped, which it never is in CI.
RELOAD_TEST = UPGRADES=$(or $(UPGRADES),20) build/tests/live_test --gtest_filter='Reload.TwoHundred*' || test $$? = 77

all: built-with-build

configure:
	$(CONFIGURE)

demo: built-with-build-cluster-node
	@scripts/demo $(if $(filter-out 0,$(ONCE)),--once)

test: built-with-build-package-test-cluster-node
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target tests_all
	$(CTEST) --test-dir build

sanitize: configured-with-build-test-cluster
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target live_test
	cmake --preset asan --log-level=WARNING
	cmake --build build-asan --target tests_unit $(RELOADED)
	$(CTEST) --test-dir build-asan --label-regex '^unit$$'
	$(ASAN_WITH_PLUGINS) DAVIT_BUILD=$(CURDIR)/build-asan $(RELOAD_TEST)
	cmake --preset tsan --log-level=WARNING
	cmake --build build-tsan --target tests_threads $(RELOADED)
	$(CTEST) --test-dir build-tsan --label-regex '^threads$$'
	DAVIT_BUILD=$(CURDIR)/build-tsan $(RELOAD_TEST)

BASELINE ?= 9ad4302
bench: bench-peer bench-baseline bench-conditions bench-router bench-nodeagent bench-sdk

bench-peer: built-with-build-cluster
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target comparison_bench
	build/bench/comparison_bench --gtest_filter='Comparison.*'

bench-baseline bench-conditions: bench-%: built-with-build-cluster
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target $*_bench
	directory=$$(scripts/build-baseline '$(BASELINE)') && BASELINE=$$directory build/bench/$*_bench

bench-router: built-with-build-cluster-bench
	@scripts/kubernetes-programs >/dev/null
	@scripts/unpacked nginx nginx -v
	cmake --build build --target router_bench
	build/bench/router_bench

bench-nodeagent: built-with-build-test-cluster
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target nodeagent_bench
	build/bench/nodeagent_bench

bench-sdk: built-with-build-test
	cmake --build build --target sdk_bench
	build/bench/sdk_bench

FAULTS ?= 200
chaos: built-with-build-test-cluster
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target chaos_test
	FAULTS=$(FAULTS) build/tests/chaos_test

sweep: built-with-build-test-cluster
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target tests_sweep
	@scripts/sweep

INJECTION_PODS ?= 2000
injection: built-with-build-test-cluster
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target injection_property_test
	INJECTION_PODS=$(INJECTION_PODS) build/tests/injection_property_test

# With CI=true the test fails, and is not skipped, on a machine that cannot run it.
upgrade-test: built-with-build-package-test-cluster-node
	@scripts/kubernetes-programs >/dev/null
	cmake --build build --target upgrade_test
	directory=$$(scripts/build-baseline '$(BASELINE)') && BASELINE=$$directory CI=true build/tests/upgrade_test

platforms: test-debian12 test-debian13 test-install test-cgroup2 test-newest test-arm64 test-release

test-debian12:
	CI=true scripts/fresh-debian bookworm make demo test ONCE=1

test-debian13:
	CI=true scripts/fresh-debian trixie make demo test ONCE=1

test-install:
	tests/platforms/install

test-cgroup2:
	scripts/fresh-debian trixie tests/platforms/cgroup2

test-newest: packages-build
	tests/platforms/newest

test-arm64:
	scripts/fresh-debian bookworm tests/platforms/arm64

test-release: packages-build
	tests/platforms/release

package: built-with-build-package
	cd build && cpack

lint: configured-with-build-test-lint
	@scripts/lint

format: packages-lint
	@scripts/lint --fix-format

clean:
	rm -rf build build-asan build-tsan build-fuzz build-newest build-amd64 build-arm64

# Each of these three targets is named with the groups that it passes to scripts/install-packages. Make runs
# a target only once, so the different names let CMake run again after a second goal has installed more
# packages, as in `make demo test`.
packages-%:
	@scripts/install-packages $(subst -, ,$*)

configured-with-%: packages-%
	$(CONFIGURE)

built-with-%: configured-with-%
	cmake --build build
