#include "gen/command.hpp"

#include "config/node.hpp"
#include "gen/cpp_text.hpp"
#include "gen/documents.hpp"
#include "gen/header.hpp"
#include "os/file.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

namespace davit::gen {
namespace {

void check_scope(const std::string& scope) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(scope, ':')) {
    if (!part.empty()) parts.push_back(identifier_for(part));
  }
  if (scope.empty() || join(parts, "::") != scope)
    throw Error(Code::Invalid,
                concat("--cpp-namespace: ", quote(scope), " is not the name of a C++ namespace"));
}

std::vector<Input> inputs_of(const GenOptions& options) {
  std::vector<Input> inputs;
  const auto add = [&](const std::string& file, Input::Role role) {
    inputs.push_back({file, os::read_file(file, config::max_yaml_size), role});
  };
  for (const std::string& file : options.files) add(file, Input::Role::Own);
  for (const std::string& file : options.foreign_files) add(file, Input::Role::Foreign);
  if (!options.settings_file.empty()) add(options.settings_file, Input::Role::Settings);
  if (inputs.empty()) throw Error(Code::Invalid, "name a file with a CRD, an OpenAPI document or settings");
  return inputs;
}

}  // namespace

std::string run_gen(const GenOptions& options) {
  check_scope(options.scope);
  Model model{.scope = options.sdk_package.empty() ? options.scope : "davit::k8s",
              .sdk_package = options.sdk_package};
  read_inputs(inputs_of(options), model);
  std::string header = write_header(model);
  if (options.output_file.empty()) return header;

  os::write_file(options.output_file, header);
  return {};
}

}  // namespace davit::gen
