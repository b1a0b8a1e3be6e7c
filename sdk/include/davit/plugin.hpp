/// The one header that a C++ plugin needs to include. See `DAVIT_PLUGIN`.
#pragma once

#include <davit/abi.h>
#include <davit/context.hpp>
#include <davit/error.hpp>
#include <davit/metadata.hpp>
#include <davit/setup.hpp>
#include <davit/text.hpp>

#include <string_view>

namespace davit {

struct About {
  std::string_view name;
  std::string_view version;
  std::string_view description;
  /// A JSON Schema, as YAML or JSON, for the plugin's `config`. If it is empty, the plugin takes no settings.
  std::string_view config_schema;
};

namespace detail {

davit_code create(void (*setup)(Setup&), const davit_host* host, davit_call* call, davit_str config,
                  void** self) noexcept;
davit_code start(void* self, davit_call* call) noexcept;
davit_code stop(void* self, davit_call* call) noexcept;
void destroy(void* self) noexcept;

template <void (*SetupFunction)(Setup&)>
consteval davit_plugin entry(const About& about) {
  const auto str = [](std::string_view text) { return davit_str{text.data(), text.size()}; };
  return {.struct_size = sizeof(davit_plugin),
          .abi_major = DAVIT_ABI_MAJOR,
          // The SDK looks for each host function when it is first needed, so it runs on the oldest host.
          .abi_minor = 0,
          .name = str(about.name),
          .version = str(about.version),
          .description = str(about.description),
          .config_schema = str(about.config_schema),
          .create = [](const davit_host* host, davit_call* call, davit_str config,
                       void** self) { return create(SetupFunction, host, call, config, self); },
          .start = start,
          .stop = stop,
          .destroy = destroy};
}

}  // namespace detail
}  // namespace davit

/// Exports a plugin, given its `void setup(davit::Setup&)` and the fields of `davit::About`:
///
///     DAVIT_PLUGIN(setup, .name = "stamp", .version = "1.0.0")
#define DAVIT_PLUGIN(setup, ...) \
  extern "C" constinit const davit_plugin davit_plugin_entry = ::davit::detail::entry<setup>({__VA_ARGS__});
