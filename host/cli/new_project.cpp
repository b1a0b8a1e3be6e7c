#include "cli/new_project.hpp"

#include "bridge/catalog.hpp"
#include "bridge/convert.hpp"
#include "bridge/tables.hpp"
#include "embedded.hpp"
#include "os/file.hpp"

#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <filesystem>
#include <map>

namespace davit::cli {
namespace {

namespace fs = std::filesystem;

// The chart names an init container after the plugin, with a prefix, and that name must be a DNS label.
constexpr std::size_t max_name_length = 40;

std::map<std::string_view, std::string_view> files_in(std::string_view language) {
  std::map<std::string_view, std::string_view> files{{".dockerignore", "*\n!build/@name@.so\n"},
                                                     {".gitignore", "/build/\n"},
                                                     {"CMakeLists.txt", embedded::CMakeLists_txt_in},
                                                     {"Dockerfile", embedded::Dockerfile},
                                                     {"README.md", embedded::README_md},
                                                     {"config.yaml", embedded::config_yaml},
                                                     {"crd.yaml", embedded::crd_yaml},
                                                     {"example.yaml", embedded::example_yaml},
                                                     {"cluster_test.cpp", embedded::cluster_test_cpp},
                                                     {"plugin_test.cpp", embedded::plugin_test_cpp},
                                                     {"settings.yaml", embedded::settings_yaml}};
  if (language == "c") {
    files.insert(
        {{"plugin.c", embedded::plugin_c}, {"json.c", embedded::json_c}, {"json.h", embedded::json_h}});
  } else {
    files.emplace("plugin.cpp", embedded::plugin_cpp);
  }
  return files;
}

// Returns the HINTS argument for find_package, if davit is installed where CMake does not search.
std::string hint_of_prefix() {
  const std::string prefix = bridge::own_prefix();
  if (prefix.empty() || prefix == "/usr" || prefix == "/usr/local") return {};
  std::string escaped;
  for (const char c : prefix) {
    if (c == '\\' || c == '"' || c == '$' || c == ';') escaped += '\\';
    escaped += c;
  }
  return concat(" HINTS \"", escaped, "\"");
}

// Replaces the placeholders in one pass, so that no value is mistaken for a placeholder.
std::string filled_in(std::string_view text, const std::map<std::string_view, std::string>& values) {
  std::string result;
  while (!text.empty()) {
    const auto known =
        text.starts_with('@') ? values.find(text.substr(0, text.find('@', 1) + 1)) : values.end();
    result += known == values.end() ? text.substr(0, 1) : known->second;
    text.remove_prefix(known == values.end() ? 1 : known->first.size());
  }
  return result;
}

void check_name(const std::string& name) {
  if (!is_dns_label(name) || name.size() > max_name_length || name.front() < 'a') {
    throw Error(Code::Invalid, concat(quote(name), " is not a valid plugin name: use up to ", max_name_length,
                                      " lower-case letters, digits and inner dashes, with a letter first"));
  }
  if (bridge::Catalog({}).all().contains(name))
    throw Error(Code::Invalid, concat("davit already has a plugin named ", name));
}

}  // namespace

std::string write_project(const std::string& name, std::string_view language) {
  check_name(name);
  std::error_code failure;
  if (!fs::create_directory(name, failure)) {
    if (!failure || failure == std::errc::file_exists)
      throw Error(Code::Invalid, concat("./", name, " exists"));
    throw Error(Code::Failed, concat("cannot make ./", name, ": ", failure.message()));
  }

  const bool in_c = language == "c";
  const std::map<std::string_view, std::string> values{
      {"@name@", name},
      {"@version@", bridge::copy(bridge::host_table.version)},
      {"@hint@", hint_of_prefix()},
      {"@main@", in_c ? "plugin.c" : "plugin.cpp"},
      {"@sources@", in_c ? "plugin.c json.c EMBED crd.yaml settings.yaml"
                         : "plugin.cpp CRDS crd.yaml SETTINGS settings.yaml"},
      {"@project@",
       filled_in(in_c ? embedded::project_c_cmake : embedded::project_cpp_cmake, {{"@name@", name}})}};
  try {
    for (const auto& [file, text] : files_in(language))
      os::write_file(concat("./", name, "/", file), filled_in(text, values));
  } catch (const Error&) {
    fs::remove_all(name, failure);
    throw;
  }
  return concat("Wrote ./", name, ". Next:\n\n  cd ", name,
                "\n  cmake -B build && cmake --build build --parallel\n  ctest --test-dir build -R "
                "offline\n\nIts README.md has the rest.\n");
}

}  // namespace davit::cli
