#include "nodeagent/node/secrets.hpp"

#include <davit/base64.hpp>

namespace nodeagent {

void read_secrets(davit::Context& ctx, Config& config) {
  // Each Secret is fetched once, so that files such as a key and its certificate come from the same
  // resourceVersion.
  std::map<std::string, std::optional<davit::Object>> secrets;
  for (auto& [path, file] : config.files) {
    if (!file.secret) continue;
    const auto& [name, key] = *file.secret;
    if (!secrets.contains(name))
      secrets[name] = ctx.fetch(davit::kinds::secret, {std::string(secret_namespace), name});
    const std::optional<davit::Object>& secret = secrets[name];
    if (!secret || !(*secret)["data"].contains(key)) {
      throw Error(Code::Failed, concat(quote(path), ": the Secret ", name,
                                       secret ? " has no key " + quote(key) : " does not exist"));
    }
    file.bytes = davit::decode_base64((*secret)["data"][key].as_string());
  }
}

}  // namespace nodeagent
