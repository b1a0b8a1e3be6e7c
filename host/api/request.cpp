#include "api/request.hpp"

#include "net/url.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <array>

namespace davit::api {
namespace {

// A name that is not exactly one path segment would send the request elsewhere: an empty name turns the
// deletion of an object into that of its collection. Escaping does not help, since the API server decodes a
// path before it splits it.
void append_segment(std::string& path, std::string_view role, std::string_view text) {
  if (text.empty()) throw Error(Code::Invalid, concat("the ", role, " is empty"));
  if (text == "." || text == ".." || text.find_first_of("/%") != std::string_view::npos) {
    throw Error(Code::Invalid, concat("the ", role, " ", quote(truncate(text, 253)),
                                      R"( may not be "." or "..", nor contain "/" or "%")"));
  }
  path.append("/").append(net::encode_segment(text));
}

}  // namespace

std::string_view method_name(Method method) noexcept {
  constexpr std::array<std::string_view, 5> names{"GET", "POST", "PUT", "PATCH", "DELETE"};
  return names[static_cast<std::size_t>(method)];
}

std::string group_version_path(std::string_view group, std::string_view version) {
  std::string path = group.empty() ? "/api" : "/apis";
  if (!group.empty()) append_segment(path, "API group", group);
  append_segment(path, "API version", version);
  return path;
}

std::string Resource::api_version() const {
  return group.empty() ? version : concat(group, "/", version);
}

std::string Resource::collection_path(std::string_view ns) const {
  std::string path = group_version_path(group, version);
  if (namespaced && !ns.empty()) append_segment(path.append("/namespaces"), "namespace", ns);
  append_segment(path, "resource", plural);
  return path;
}

std::string Resource::object_path(std::string_view ns, std::string_view name,
                                  std::string_view subresource) const {
  if (namespaced && ns.empty())
    throw Error(Code::Invalid, concat(kind, " ", quote(name), " needs a namespace"));
  std::string path = collection_path(ns);
  append_segment(path, "name", name);
  if (!subresource.empty()) append_segment(path, "subresource", subresource);
  return path;
}

}  // namespace davit::api
