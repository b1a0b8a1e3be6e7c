#include "nodeagent/credentials/tokens.hpp"

#include "nodeagent/base/path.hpp"
#include "nodeagent/credentials/writer.hpp"

#include <davit/base64.hpp>

#include <map>

namespace nodeagent {
namespace {

constexpr unsigned token_mode = 0640;

std::string fetch_token(davit::Context& ctx, const std::string& secret_name) {
  const auto secret = ctx.fetch(davit::kinds::secret, {std::string(secret_namespace), secret_name});
  std::string token = secret ? davit::decode_base64((*secret)["data"]["token"].as_string()) : "";
  if (token.empty())
    throw Error(Code::Failed,
                concat("the Secret ", secret_name, secret ? " has no token" : " does not exist"));
  return token;
}

void write_token(const davit::Context& ctx, const RootFs& root, const std::string& path,
                 std::string_view token) {
  const FileState state = root.inspect(path, true);
  if (state.type != FileState::Type::Regular || state.sha256 != sha256(token)) {
    root.write(path, token, token_mode);
    ctx.info("wrote a token", {{"path", path}});
  } else if (state.mode != token_mode) {
    root.set_mode(path, token_mode);
  }
}

}  // namespace

void sync_tokens(NodeContext& node) {
  // The lock also covers the requests, so that an older token never replaces a newer one.
  static std::timed_mutex mutex;
  const JobWriter writer(node, Job::Tokens, mutex);
  std::map<std::string, std::string> tokens;
  std::vector<std::string> causes;
  for (const auto& [secret_name, path] : node.settings.agent.tokens) {
    try {
      writer.root.remove_temp_files(parent_of(path));
      if (!tokens.contains(secret_name)) tokens.emplace(secret_name, fetch_token(node.ctx, secret_name));
      write_token(node.ctx, writer.root, path, tokens.at(secret_name));
    } catch (const Error& error) {
      if (error.code() == Code::Cancelled) throw;
      causes.push_back(concat("cannot sync the token ", quote(path), ": ", error.what()));
    }
  }
  if (!causes.empty()) throw Error(Code::Failed, davit::join(causes, "; "));
}

}  // namespace nodeagent
