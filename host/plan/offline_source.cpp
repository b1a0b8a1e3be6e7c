#include "plan/builtin_kinds.hpp"
#include "plan/source.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/kind.hpp>

namespace davit::plan {
namespace {

class OfflineSource final : public Source {
 public:
  [[nodiscard]] bool is_offline() const override { return true; }

  std::shared_ptr<const api::Resource> discover(std::string_view api_version, std::string_view kind,
                                                const os::CancelScope& /*scope*/) override {
    if (!is_builtin_group(group_of(api_version))) return nullptr;
    return std::make_shared<const api::Resource>(guess_resource(api_version, kind));
  }

  std::vector<std::string> versions_of(std::string_view /*group*/, std::string_view /*kind*/,
                                       const os::CancelScope& /*scope*/) override {
    return {};
  }

  std::vector<json::ObjectPtr> snapshot(const api::Resource& /*resource*/, const cache::WatchSpec& /*spec*/,
                                        const os::CancelScope& /*scope*/) override {
    return {};
  }

  std::vector<json::ObjectPtr> list(const api::Resource& /*resource*/, const cache::WatchSpec& /*spec*/,
                                    const os::CancelScope& /*scope*/) override {
    return {};
  }

  json::ObjectPtr get(const api::Resource& /*resource*/, const std::string& /*ns*/,
                      const std::string& /*name*/, const std::string& /*subresource*/,
                      const os::CancelScope& /*scope*/) override {
    return nullptr;
  }

  std::string get_path(const std::string& /*path*/, std::size_t /*max_bytes*/,
                       const os::CancelScope& /*scope*/) override {
    throw Error(Code::Unreachable, "an offline plan has no API server");
  }

  json::ObjectPtr review(const api::Resource& /*resource*/, const client::Operation& operation,
                         const os::CancelScope& /*scope*/) override {
    return json::Object::read(Json::parse(operation.body).set("status", {{"allowed", true}}).dump());
  }

  void stop_unused_watches() override {}
};

}  // namespace

std::unique_ptr<Source> make_offline_source() {
  return std::make_unique<OfflineSource>();
}

}  // namespace davit::plan
