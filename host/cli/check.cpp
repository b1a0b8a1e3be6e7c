#include "cli/check.hpp"

#include "crds/crd_check.hpp"
#include "manager/plugin_set.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

namespace davit::cli {
namespace {

// No other command checks this, because the API server only warns of an unknown keyword. A plugin that has
// one runs, and must go on running.
void check_crds(const manager::HostDeclarations& declared) {
  std::vector<std::string> lines;
  for (const bridge::Declarations& plugin : declared.plugins) {
    for (const bridge::Declarations::Crd& crd : plugin.crds) {
      for (const crds::Mistake& mistake : crds::mistakes_in_crd(Json::parse(crd.json)))
        lines.push_back(concat("plugin ", plugin.name, ": CRD ", crd.name, ": ", mistake.to_string()));
    }
  }
  if (!lines.empty()) throw Error(Code::Invalid, join(lines, "\n"));
}

}  // namespace

std::string check_config(const std::string& file) {
  const manager::HostDeclarations declared = manager::PluginSet::load(file).declarations();
  check_crds(declared);
  std::vector<std::string> names;
  names.reserve(declared.plugins.size());
  for (const bridge::Declarations& plugin : declared.plugins) names.push_back(plugin.name);
  return concat(file, " is valid. Plugins: ", names.empty() ? "none" : join(names, ", "), "\n");
}

}  // namespace davit::cli
