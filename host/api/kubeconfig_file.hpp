#pragma once

#include <davit/error.hpp>
#include <davit/json.hpp>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace davit::api {

/// A mapping in a kubeconfig, which knows where it was written. A null field counts as absent. A field of
/// the wrong shape throws `Code::Invalid`, naming the file and the field and never quoting the value.
class Section {
 public:
  /// `label` says where in the file it is, such as `user "admin"`.
  Section(Json value, std::string file, std::string label);

  [[nodiscard]] const Json& value() const noexcept { return value_; }
  [[nodiscard]] bool has(std::string_view field) const noexcept { return !value_[field].is_null(); }

  [[nodiscard]] std::string text(std::string_view field) const;
  [[nodiscard]] bool flag(std::string_view field) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view field) const;
  /// An absolute path, where a relative one starts from the file's folder.
  [[nodiscard]] std::string path(std::string_view field) const;
  [[nodiscard]] Section section(std::string_view field) const;
  [[nodiscard]] std::vector<Section> sections(std::string_view field) const;

  [[nodiscard]] const std::string& file() const noexcept { return file_; }

  [[noreturn]] void fail(std::string_view field, std::string_view cause) const;

  /// Runs `step`, and blames the field for any `Error` from it.
  template <class Step>
  auto blaming(std::string_view field, Step step) const {
    try {
      return step();
    } catch (const Error& error) {
      fail(field, error.what());
    }
  }

 private:
  [[nodiscard]] std::span<const Json> list(std::string_view field) const;
  [[nodiscard]] std::string place_of(std::string_view field) const;

  Json value_;
  std::string file_;
  std::string label_;
};

/// One or more kubeconfig files, merged: the first to define a name supplies its whole entry.
struct Kubeconfig {
  using Entries = std::map<std::string, Section>;

  /// Throws `Error` if the file cannot be read or parsed, or defines a name twice.
  void merge(const std::string& path);

  std::vector<std::string> files;
  std::string current_context;
  Entries clusters;
  Entries users;
  Entries contexts;
};

/// The value of a cluster's extension, with its scalars typed, or null.
Json read_cluster_extension(const std::string& path, std::string_view cluster, std::string_view extension);

}  // namespace davit::api
