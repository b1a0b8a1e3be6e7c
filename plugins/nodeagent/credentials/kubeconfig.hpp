#pragma once

#include "nodeagent/base/names.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace nodeagent {

/// What a client needs to reach the API server with a client certificate. The certificates and the key are in
/// PEM, and are empty if the kubeconfig has none.
struct Connection {
  std::string server;
  std::string authorities;
  std::string certificate;
  std::string key;
  /// The names of the cluster's fields that are set, but that `davit::http` cannot follow.
  std::vector<std::string> unsupported_fields;
};

/// Reads and edits the cluster and the user of a kubeconfig's current context. Everything else in the
/// document is kept. Errors are `Code::Invalid`, and name the file and the field but never a value.
class Kubeconfig {
 public:
  /// Returns the content of the file at an absolute path, or throws.
  using FileReader = std::function<std::string(const std::string& path)>;

  /// Relative paths in the document start in the directory of `path`.
  Kubeconfig(Json document, std::string path);

  [[nodiscard]] Connection connection(const FileReader& read) const;
  /// Returns the client certificate, or an empty string. It reads no other file.
  [[nodiscard]] std::string certificate(const FileReader& read) const;

  void set_server(std::string_view url);
  void embed_authorities(std::string_view pem);
  void embed_client(std::string_view certificate, std::string_view key);

  /// Returns the document as JSON that is also valid YAML.
  [[nodiscard]] std::string text() const;

 private:
  /// Returns the index of the entry named `name` in the list of clusters, contexts or users.
  [[nodiscard]] std::size_t find(std::string_view kind, const Json& name) const;
  [[nodiscard]] const Json& entry(std::string_view kind, std::size_t index) const;
  Json& edit(std::string_view kind, std::size_t index);
  /// Returns the PEM that is in the field FIELD-data, or else in the file that `field` names.
  [[nodiscard]] std::string pem(const Json& entry, std::string_view field, const FileReader& read) const;

  Json document_;
  std::string path_;
  std::size_t cluster_ = 0;
  std::size_t user_ = 0;
};

}  // namespace nodeagent
