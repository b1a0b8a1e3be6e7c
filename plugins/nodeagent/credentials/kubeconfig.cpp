#include "nodeagent/credentials/kubeconfig.hpp"

#include "nodeagent/base/path.hpp"

#include <davit/base64.hpp>

namespace nodeagent {
namespace {

void embed(Json& entry, std::string_view field, std::string_view pem) {
  entry.erase(field);
  entry.set(concat(field, "-data"), davit::encode_base64(pem));
}

}  // namespace

Kubeconfig::Kubeconfig(Json document, std::string path)
    : document_(std::move(document)), path_(std::move(path)) {
  const Json& current = document_["current-context"];
  if (current.is_null() || (current.is_string() && current.as_string().empty()))
    throw Error(Code::Invalid, concat(path_, ": current-context is not set"));
  const Json& context = entry("context", find("context", current));
  cluster_ = find("cluster", context["cluster"]);
  user_ = find("user", context["user"]);
}

std::size_t Kubeconfig::find(std::string_view kind, const Json& name) const {
  const auto entries = document_[concat(kind, "s")].items();
  const auto has_name = [&](const Json& item) { return !name.is_null() && item["name"] == name; };
  if (const auto count = std::ranges::count_if(entries, has_name); count != 1) {
    throw Error(Code::Invalid,
                concat(path_, ": the current ", kind, count == 0 ? " is not defined" : " is defined twice"));
  }
  return static_cast<std::size_t>(std::ranges::find_if(entries, has_name) - entries.begin());
}

const Json& Kubeconfig::entry(std::string_view kind, std::size_t index) const {
  return document_[concat(kind, "s")].item(index)[kind];
}

Json& Kubeconfig::edit(std::string_view kind, std::size_t index) {
  return document_.edit(concat(kind, "s")).edit_items().at(index).edit(kind);
}

std::string Kubeconfig::pem(const Json& entry, std::string_view field, const FileReader& read) const {
  const std::string data_field = concat(field, "-data");
  const std::string_view data = entry[data_field].as_string();
  const std::string_view file = entry[field].as_string();
  try {
    if (!data.empty() || file.empty()) return davit::decode_base64(data);
    return read(clean(file.starts_with('/') ? std::string(file) : concat(parent_of(path_), "/", file)));
  } catch (const Error& error) {
    throw error.within(concat(path_, ": ", data.empty() ? field : data_field));
  }
}

std::string Kubeconfig::certificate(const FileReader& read) const {
  return pem(entry("user", user_), "client-certificate", read);
}

Connection Kubeconfig::connection(const FileReader& read) const {
  const Json& cluster = entry("cluster", cluster_);
  Connection connection{.server = std::string(cluster["server"].as_string()),
                        .authorities = pem(cluster, "certificate-authority", read),
                        .certificate = certificate(read),
                        .key = pem(entry("user", user_), "client-key", read)};
  std::string& server = connection.server;
  if (!server.empty() && server.find("://") == std::string::npos) server.insert(0, "https://");
  if (!davit::lower_case(server).starts_with("https://"))
    throw Error(Code::Invalid, concat(path_, ": server: a client certificate needs an https URL"));
  while (server.ends_with('/')) server.pop_back();

  for (const char* field : {"insecure-skip-tls-verify", "proxy-url", "tls-server-name"}) {
    if (cluster[field].as_bool() || !cluster[field].as_string().empty())
      connection.unsupported_fields.emplace_back(field);
  }
  return connection;
}

void Kubeconfig::set_server(std::string_view url) {
  edit("cluster", cluster_).set("server", url);
}

void Kubeconfig::embed_authorities(std::string_view pem) {
  Json& cluster = edit("cluster", cluster_);
  embed(cluster, "certificate-authority", pem);
  // Clients reject a cluster that has both a CA and this flag.
  if (cluster["insecure-skip-tls-verify"].as_bool()) cluster.erase("insecure-skip-tls-verify");
}

void Kubeconfig::embed_client(std::string_view certificate, std::string_view key) {
  embed(edit("user", user_), "client-certificate", certificate);
  embed(edit("user", user_), "client-key", key);
}

std::string Kubeconfig::text() const {
  return davit::escape_for_yaml(document_.dump()) + "\n";
}

}  // namespace nodeagent
