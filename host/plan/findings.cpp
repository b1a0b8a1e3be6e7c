#include "plan/findings.hpp"

#include "net/request_writer.hpp"
#include "net/url.hpp"

#include <davit/text.hpp>

#include <algorithm>

namespace davit::plan {

void Findings::add_error(Author author, std::string message) {
  const std::scoped_lock lock(mutex_);
  report_.errors.insert({std::move(author), std::move(message)});
}

void Findings::add_warning(Author author, std::string message) {
  const std::scoped_lock lock(mutex_);
  report_.warnings.insert({std::move(author), std::move(message)});
}

bool Findings::has_error_of(const Author& author) const {
  const std::scoped_lock lock(mutex_);
  const auto first = report_.errors.lower_bound({author, {}});
  return first != report_.errors.end() && first->author == author;
}

void Findings::note_effect(const std::string& plugin, std::string text) {
  const std::scoped_lock lock(mutex_);
  if (!known_effects_.emplace(plugin, text).second) return;
  // The effects of one plugin stay together, in the order in which it reported them.
  std::vector<Effect>& effects = report_.effects;
  effects.insert(std::ranges::upper_bound(effects, plugin, {}, &Effect::plugin), {plugin, std::move(text)});
}

std::optional<net::Response> Findings::respond(const std::string& plugin, const net::Download& request) {
  if (!net::is_safe({.method = request.method})) {
    note_effect(plugin, request.title());
    return net::Response{.status = 200, .body = "{}"};
  }
  if (offline_) throw Error(Code::Unreachable, "an offline plan sends no requests");
  return std::nullopt;
}

void Findings::note_failed_get(const std::string& plugin, std::string_view url, std::string_view cause) {
  // Only the host and port are shown, because the rest of a URL may hold a password or a token.
  add_error({plugin}, concat("cannot GET from ", net::parse_url(url).authority(), ": ", cause));
}

Report Findings::report() const {
  const std::scoped_lock lock(mutex_);
  return report_;
}

}  // namespace davit::plan
