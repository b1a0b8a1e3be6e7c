#include "internal.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <new>
#include <sstream>

namespace davit::test::detail {

std::string program() {
  // DAVIT_BUILD selects another build or installation, such as a sanitized one.
  const char* const other = std::getenv("DAVIT_BUILD");
  return concat(other ? other : DAVIT_PREFIX, "/bin/davit");
}

std::string script(std::string_view name) {
  return concat(DAVIT_SCRIPTS, "/", name);
}

Json with_plugins_beside_test(Json config) {
  const auto directory = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const Json plugins = config["plugins"];
  for (const auto& [name, plugin] : plugins.members()) {
    const auto file = directory / (name + ".so");
    if (!plugin.contains("path") && exists(file))
      config.edit("plugins").edit(name).set("path", file.native());
  }
  return config;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(Code::Failed, concat("cannot read ", path));
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

std::string take(const davit_test_reply& reply) {
  using Owned = std::unique_ptr<char, decltype(&std::free)>;
  const Owned text(reply.text, std::free);
  const Owned status(reply.status, std::free);
  if (!text) throw std::bad_alloc();
  if (status) throw Error(text.get(), Json::parse(status.get()));
  if (reply.code != DAVIT_OK) throw Error(static_cast<Code>(reply.code), text.get());
  return text.get();
}

}  // namespace davit::test::detail
