#include "router_harnesses.hpp"

#include "sandbox/router/scoped_token.hpp"
#include "sandbox/router/target.hpp"
#include "support/scoped_token.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

#include <stdexcept>

namespace davit::test {

void router_headers(std::string_view input) {
  namespace router = sandbox::router;
  std::vector<std::string_view> values = split(input, '\n');
  values.resize(6);
  if (const std::string_view token = router::bearer_token({values[5]}); valid_utf8(token) != token)
    throw std::logic_error("a bearer token must be valid in JSON");

  const auto parsed = router::parse_target({{values[0]}, {values[1]}, {values[2]}, {values[3]}, {values[4]}});
  if (const auto* bad = std::get_if<router::BadHeader>(&parsed))
    throw Error(Code::Invalid, std::string(bad->detail));
  const auto& target = std::get<router::Target>(parsed);
  if (target.port == 0 || router::sandbox_of_tag(router::tag_of(target.sandbox)) != target.sandbox)
    throw std::logic_error("a target must have a port, and its tag must name it");
}

void router_token(std::string_view input) {
  using sandbox::router::verify_scoped_token;
  constexpr std::string_view secret = "0123456789abcdef0123456789abcdef";
  if (verify_scoped_token(input, secret)) throw std::logic_error("a token that was not signed is accepted");
  static_cast<void>(verify_scoped_token(sign_payload(input, secret), secret));

  const auto scope = verify_scoped_token(sign_payload(url_base64(input), secret), secret);
  if (!scope) throw Error(Code::Invalid, "the payload lacks a claim");
  const Json claims = Json::parse(input);
  if (claims["ns"] != scope->sandbox.ns || claims["name"] != scope->sandbox.name)
    throw std::logic_error("a token's scope must be the one that was signed");
}

}  // namespace davit::test
