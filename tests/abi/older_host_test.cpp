// A plugin that is built with today's SDK needs only the host functions that it calls.

#include "support/paths.hpp"

#include <davit/abi.h>
#include <davit/testing.hpp>

#include <dlfcn.h>

#include <cstddef>

namespace davit::test {
namespace {

template <class... Arguments>
davit_code accept(Arguments... /*unused*/) {
  return DAVIT_OK;
}

// Each table ends after the functions that the setup of `stamp` calls.
const davit_api_ext short_api{.struct_size = offsetof(davit_api_ext, declare_crd), .declare_right = accept};
const davit_cache_ext short_cache{.struct_size = offsetof(davit_cache_ext, declare_index), .declare = accept};
const davit_controller_ext short_controller{
    .struct_size = offsetof(davit_controller_ext, emit), .declare = accept, .add_trigger = accept};

std::string latest_failure;

const davit_host older_host{.struct_size = sizeof(davit_host),
                            .abi_major = 1,
                            .version = DAVIT_STR("0.9"),
                            .extension = [](davit_str id) -> const void* {
                              const std::string_view name(id.ptr, id.len);
                              if (name == DAVIT_EXT_API) return &short_api;
                              if (name == DAVIT_EXT_CACHE) return &short_cache;
                              return name == DAVIT_EXT_CONTROLLER ? &short_controller : nullptr;
                            },
                            .fail =
                                [](davit_call*, davit_code code, davit_str message) {
                                  latest_failure.assign(message.ptr, message.len);
                                  return code;
                                }};

// Returns why the setup of an example failed on the older host, or an empty string.
std::string failure_of_setup(std::string_view example) {
  void* const library = ::dlopen(build_path(concat("sdk/examples/", example, ".so")).c_str(), RTLD_NOW);
  if (!library) return ::dlerror();
  const auto& entry = *static_cast<const davit_plugin*>(::dlsym(library, "davit_plugin_entry"));
  EXPECT_EQ(entry.abi_minor, 0);
  void* self = nullptr;
  if (entry.create(&older_host, nullptr, DAVIT_STR("{}"), &self) != DAVIT_OK) return latest_failure;
  entry.destroy(self);
  return {};
}

TEST(OlderHost, RunsAPluginThatUsesOnlyWhatItHas) {
  EXPECT_EQ(failure_of_setup("stamp"), "");
}

TEST(OlderHost, FailsAPluginThatNeedsMoreAndNamesTheExtension) {
  EXPECT_THAT(failure_of_setup("owner"), testing::HasSubstr("needs the extension davit.admission/1"));
  EXPECT_THAT(failure_of_setup("receiver"), testing::HasSubstr("needs the extension davit.listeners/1"));
}

int requests_sent = 0;

const davit_api_ext counting_api{
    .struct_size = sizeof(davit_api_ext),
    .send = [](davit_call*, const davit_request*, const davit_object**) -> davit_code {
      ++requests_sent;
      return DAVIT_OK;
    }};

const davit_host first_release{.struct_size = sizeof(davit_host),
                               .abi_major = 1,
                               .version = DAVIT_STR("1.0.0"),
                               .extension = [](davit_str id) -> const void* {
                                 return std::string_view(id.ptr, id.len) == DAVIT_EXT_API ? &counting_api
                                                                                          : nullptr;
                               },
                               .fail = older_host.fail};

// Returns why the plugin `newer` failed to start on a host of ABI 1.0, or an empty string.
std::string failure_of_start(const Json& settings) {
  void* const library = ::dlopen(build_path("tests/plugins/newer.so").c_str(), RTLD_NOW);
  if (!library) return ::dlerror();
  const auto& entry = *static_cast<const davit_plugin*>(::dlsym(library, "davit_plugin_entry"));
  EXPECT_EQ(entry.abi_minor, 0);
  const std::string config = settings.dump();
  void* self = nullptr;
  if (entry.create(&first_release, nullptr, {config.data(), config.size()}, &self) != DAVIT_OK)
    return latest_failure;
  const davit_code code = entry.start(self, nullptr);
  entry.destroy(self);
  return code == DAVIT_OK ? "" : latest_failure;
}

TEST(OlderHost, GetsAPlainRequestButNoneWithAnOptionThatItWouldIgnore) {
  requests_sent = 0;
  for (const auto& [option, feature] : {std::pair{"strict", "strict field validation"},
                                        {"without-force", "an apply without force"},
                                        {"orphaning", "a delete that orphans dependents"},
                                        {"no-grace", "a delete with a grace period"}}) {
    EXPECT_EQ(failure_of_start({{"applyAtStart", option}}),
              concat(feature, " needs ABI 1.1, which davit 1.0.0 lacks"));
  }
  EXPECT_EQ(requests_sent, 0);
  EXPECT_EQ(failure_of_start({{"applyAtStart", "plain"}}), "");
  EXPECT_EQ(requests_sent, 1);
}

TEST(OlderHost, FailsTheSetupOfAPluginThatActsOnLeading) {
  EXPECT_EQ(failure_of_start({{"applyAtStart", "on-leading"}}),
            "on_leading needs ABI 1.1, which davit 1.0.0 lacks");
}

TEST(OlderHost, GetsNoRuleForOneNamespaceAndNoLateFieldSelector) {
  EXPECT_EQ(failure_of_start({{"applyAtStart", "allow-in"}}),
            "an RBAC rule for one namespace needs ABI 1.1, which davit 1.0.0 lacks");
  EXPECT_EQ(failure_of_start({{"applyAtStart", "field-selector"}}),
            "setting a field selector at start needs ABI 1.1, which davit 1.0.0 lacks");
}

}  // namespace
}  // namespace davit::test
