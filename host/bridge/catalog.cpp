#include "bridge/catalog.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <filesystem>
#include <utility>

namespace davit::bridge {

namespace fs = std::filesystem;

std::string own_prefix() {
  std::error_code unknown;
  return fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
}

Catalog::Catalog(std::vector<std::string> directories) : directories_(std::move(directories)) {
  if (const fs::path prefix = own_prefix(); !prefix.empty())
    directories_.push_back(prefix / "lib/davit/plugins");
}

Library Catalog::load(const std::string& name, const std::string& path) const {
  if (!path.empty()) return Library(path);
  const auto found = all();
  if (const auto plugin = found.find(name); plugin != found.end()) return Library(plugin->second);

  std::vector<std::string> names;
  names.reserve(found.size());
  for (const auto& [known, where] : found) names.push_back(known);
  throw Error(Code::Invalid,
              concat("there is no ", name, ".so in ", join(directories_, " or "),
                     names.empty() ? "" : concat("; the plugins there are ", join(names, ", "))));
}

std::vector<std::string> Catalog::candidates(const std::string& name, const std::string& path) const {
  if (!path.empty()) return {path};
  std::vector<std::string> files = directories_;
  for (std::string& file : files) file += concat("/", name, ".so");
  return files;
}

std::string Catalog::copy(const std::string& name, const std::string& directory) const {
  // The copy is renamed into place, so that a host never sees a partial file.
  const fs::path target = fs::path(directory) / (name + ".so");
  const fs::path partial = fs::path(directory) / (name + ".partial");
  std::error_code failure;
  fs::copy_file(load(name, {}).path(), partial, fs::copy_options::overwrite_existing, failure);
  if (!failure) fs::rename(partial, target, failure);
  if (failure) throw Error(Code::Failed, concat("cannot write ", target.native(), ": ", failure.message()));
  return target;
}

std::map<std::string, std::string> Catalog::all() const {
  std::map<std::string, std::string> found;
  for (const std::string& directory : directories_) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, absent)) {
      if (entry.path().extension() == ".so") found.emplace(entry.path().stem(), entry.path());
    }
  }
  return found;
}

}  // namespace davit::bridge
