#pragma once

#include "nodeagent/config/address.hpp"
#include "nodeagent/config/hosts.hpp"
#include "nodeagent/image/manifest.hpp"
#include "nodeagent/node/root.hpp"

#include <davit/download.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace nodeagent {

/// The PEM of the CA files that the hosts.toml at `hosts` names.
std::string read_authorities(const Root& root, std::string_view hosts, const std::vector<std::string>& files);

/// Fetches one image by the OCI distribution API, from the endpoints that the node's hosts.toml names. All
/// that it returns has been checked against its digest.
class Repository {
 public:
  Repository(davit::Context& ctx, const Root& root, Reference image);

  /// The layers for this platform, the lowest first.
  std::vector<Blob> layers();
  /// A layer, in a file that has no name.
  OpenFile download(const Blob& layer);

 private:
  using Receiver = std::function<void(davit::Download&)>;

  Manifest manifest(const Blob& wanted);
  /// Tries the endpoints that have the capability, until `receive` takes an answer without throwing.
  void get(const std::string& path, bool Endpoint::* capability, const Receiver& receive);
  davit::Download open(const Endpoint& endpoint, const std::string& path);
  std::string fetch_token(const davit::Download& refusal, davit::DownloadRequest request);

  davit::Context& ctx_;
  const Root& root_;
  const Reference image_;
  std::string hosts_;
  std::vector<Endpoint> endpoints_;
  /// By the endpoint's URL.
  std::map<std::string, std::string> tokens_;
};

}  // namespace nodeagent
