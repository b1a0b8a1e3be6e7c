#include "fake_sidecar.hpp"

#include <algorithm>

namespace davit::test {

FakeSidecar::FakeSidecar(bool ipv6)
    : ip_(ipv6 ? "::1" : address_of(host_)),
      server_([this](Exchange& exchange) { respond(exchange); },
              {.ipv6 = ipv6, .port = sidecar_port, .host = host_}) {}

void FakeSidecar::set_usage(std::string_view pvc, int percent, std::int64_t total) {
  set_entry(pvc, Json{{"all_bytes", total}, {"free_bytes", total / 100 * (100 - percent)}}.dump());
}

void FakeSidecar::set_entry(std::string_view pvc, std::string_view entry) {
  const std::scoped_lock lock(mutex_);
  entries_[std::string(pvc)] = yaml(entry).set("pvc_name", pvc);
}

void FakeSidecar::set_script(Script script) {
  const std::scoped_lock lock(mutex_);
  script_ = std::move(script);
}

testing::AssertionResult FakeSidecar::wait_for_three_polls() const {
  return eventually([this] { return scrape_count(); }, testing::Ge(scrape_count() + 4));
}

void FakeSidecar::respond(Exchange& exchange) {
  std::unique_lock lock(mutex_);
  const Script script = script_;
  Json reply = Json::array();
  for (const auto& [pvc, entry] : entries_) reply.push(entry);
  lock.unlock();
  if (script) return script(exchange);
  const bool failed =
      std::ranges::any_of(reply.items(), [](const Json& entry) { return entry.contains("error"); });
  exchange.reply(failed ? 500 : 200, reply.dump(), {{"Content-Type", "text/plain"}});
}

}  // namespace davit::test
