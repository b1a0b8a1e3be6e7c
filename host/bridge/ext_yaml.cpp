#include "bridge/call.hpp"
#include "bridge/convert.hpp"
#include "bridge/tables.hpp"
#include "config/yaml.hpp"

namespace davit::bridge {
namespace {

davit_code to_json(davit_call* call, davit_str yaml, davit_str source, davit_str* json) noexcept {
  return guarded(call, [&] {
    required(json, "the result") =
        call->return_borrowed(Json::array(config::read_yaml(view(yaml), view(source))).dump());
  });
}

}  // namespace

constinit const davit_yaml_ext yaml_table{sizeof(davit_yaml_ext), to_json};

}  // namespace davit::bridge
