#pragma once

#include "nodeagent/config/hosts.hpp"
#include "nodeagent/config/image_ref.hpp"
#include "nodeagent/image/manifest.hpp"
#include "nodeagent/node/root_fs.hpp"

#include <davit/download.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace nodeagent {

/// The PEM of the CA files that the hosts.toml at `hosts` names.
std::string read_ca_certs(const RootFs& root, std::string_view hosts, const std::vector<std::string>& files);

/// Fetches one image by the OCI distribution API, from the endpoints that the node's hosts.toml names. All
/// that it returns has been checked against its digest.
class Repository {
 public:
  Repository(davit::Context& ctx, const RootFs& root, ImageRef image);

  /// The layers for this platform, the lowest first.
  std::vector<BlobRef> layers();
  /// A layer, in a file that has no name.
  OpenFile download(const BlobRef& layer);

 private:
  using Receiver = std::function<void(davit::Download&)>;

  Manifest manifest(const BlobRef& wanted);
  /// Tries the endpoints that have the capability, until `receive` takes an answer without throwing.
  void get(const std::string& path, bool Endpoint::* capability, const Receiver& receive);
  davit::Download send_get(const Endpoint& endpoint, const std::string& path);
  std::string fetch_token(const davit::Download& unauthorized, davit::DownloadRequest request);

  davit::Context& ctx_;
  const RootFs& root_;
  const ImageRef image_;
  std::string hosts_;
  std::vector<Endpoint> endpoints_;
  /// By the endpoint's URL.
  std::map<std::string, std::string> tokens_;
};

}  // namespace nodeagent
