#pragma once

#include "fixture.hpp"
#include "net/client.hpp"
#include "os/file.hpp"

#include <limits>

namespace davit::test {

inline constexpr std::string_view oci_manifest = "application/vnd.oci.image.manifest.v1+json";
inline constexpr std::string_view docker_manifest = "application/vnd.docker.distribution.manifest.v2+json";

inline std::string shell(const std::string& script, const Scratch& directory) {
  const Finished done = run({.words = {"/bin/sh", "-ec", script}, .directory = directory.path()}, 5min);
  if (done.status != 0) throw Error(Code::Failed, done.err);
  return std::string(trim(done.out));
}

/// Runs Debian's docker-registry, with one repository called "tools".
class DockerRegistry {
 public:
  DockerRegistry() {
    Command command{{source_path("scripts/unpacked"), "docker-registry", "docker-registry", "--version"}};
    exit_unless_possible(command);
    const Json config{{"version", "0.1"},
                      {"storage", {{"filesystem", {{"rootdirectory", directory_.path()}}}}},
                      {"http", {{"addr", url.substr(url.rfind('/') + 1)}, {"relativeurls", true}}}};
    command.words.back() = "serve";
    command.words.push_back(directory_.write("config.yml", config.dump()));
    process_.emplace(command);
    must(eventually([&] { return send("GET", "/v2/").status; }, 200));
  }

  /// Runs `script` in an empty directory, and pushes the files that it creates as a layer.
  Json layer(const std::string& script, const std::string& compressor = "gzip") {
    return blob(concat("mkdir tree; (cd tree; ", script, "); tar -C tree --sort=name --format=pax -c . | ",
                       compressor));
  }

  /// Pushes the output of `script` as a blob, and returns its descriptor.
  Json blob(const std::string& script) {
    const Scratch work;
    const std::string digest =
        "sha256:" + shell(concat("(", script, ") >blob; sha256sum blob | cut -c 1-64"), work);
    const std::string bytes = os::read_file(work.path("blob"), std::numeric_limits<std::size_t>::max());
    const net::Response upload = send("POST", "/v2/tools/blobs/uploads/");
    send("PUT", concat(net::find_header(upload.headers, "Location"), "&digest=", digest), bytes);
    return {
        {"mediaType", "application/vnd.oci.image.layer.v1.tar"}, {"digest", digest}, {"size", bytes.size()}};
  }

  /// Pushes a manifest with these layers, and returns its descriptor.
  Json push(std::string_view tag, Json::Array layers, std::string_view type = oci_manifest) {
    return put(
        tag, {{"mediaType", type}, {"config", blob("echo {}")}, {"layers", Json::array(std::move(layers))}});
  }

  Json put(std::string_view tag, Json manifest) {
    const std::string text = manifest.set("schemaVersion", 2).dump();
    const net::Response done =
        send("PUT", concat("/v2/tools/manifests/", tag), text, manifest["mediaType"].as_string());
    return {{"mediaType", manifest["mediaType"]},
            {"digest", net::find_header(done.headers, "Docker-Content-Digest")},
            {"size", text.size()}};
  }

  /// Edits a stored blob with sed. The registry serves the result without verifying its digest.
  void tamper(const Json& descriptor, const std::string& edit) const {
    const std::string_view hex = descriptor["digest"].as_string().substr(7);
    shell(concat("sed -i '", edit, "' docker/registry/v2/blobs/sha256/*/", hex, "/data"), directory_);
  }

  const std::string url = concat("http://127.0.0.1:", free_port());

 private:
  net::Response send(std::string_view method, const std::string& target, std::string_view body = {},
                     std::string_view type = "application/octet-stream") const {
    net::Response response = net::Client(net::parse_url(url))
                                 .send({method, target, {{"Content-Type", std::string(type)}}, body},
                                       os::CancelScope().within(5min));
    if (response.status >= 300) throw Error(Code::Failed, concat(target, ": ", response.body));
    return response;
  }

  Scratch directory_;
  std::optional<Process> process_;
};

}  // namespace davit::test
