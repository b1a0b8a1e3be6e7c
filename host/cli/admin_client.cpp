#include "cli/admin_client.hpp"

#include "cli/status_check.hpp"
#include "cli/status_text.hpp"
#include "cli/why_text.hpp"
#include "config/config.hpp"
#include "net/client.hpp"

#include <davit/error.hpp>
#include <davit/text.hpp>

namespace davit::cli {
namespace {

net::Url url_of(const AdminClientOptions& options) {
  config::Listen at = config::parse_listen(
      options.address.empty()
          ? config::host_schema()["properties"]["admin"]["properties"]["listen"]["default"].as_string()
          : options.address);
  if (options.address.empty() && !options.config_file.empty())
    at = config::load_without_plugins(options.config_file).admin;
  if (at.host.empty() || at.host == "0.0.0.0" || at.host == "::")
    at.host = at.host == "::" ? "::1" : "127.0.0.1";
  return net::parse_url("http://" + net::join_host_port(at.host, concat(at.port)));
}

Json fetch(const AdminClientOptions& options, const std::string& target) {
  const net::Url url = url_of(options);
  try {
    const net::Response reply =
        net::Client(url).send({.target = target}, os::CancelScope().within(std::chrono::seconds(30)));
    if (reply.status != 200) throw Error(Code::Failed, std::string(truncate(trim(reply.body), 2000)));
    return Json::parse(reply.body);
  } catch (const Error& error) {
    throw Error(Code::Failed, concat("asking the host at ", url.authority(), ": ", error.what()));
  }
}

}  // namespace

void status_command(const AdminClientOptions& options, bool check,
                    const std::function<void(std::string_view)>& print) {
  const Json status = fetch(options, "/status");
  print(options.output.empty() ? render_status(status) : status.dump() + "\n");
  if (!check) return;
  if (const auto problems = problems_in(status); !problems.empty())
    throw Error(Code::Failed, concat("the check failed:\n  ", join(problems, "\n  ")));
}

std::string why_command(const AdminClientOptions& options, const std::string& object, const std::string& ns) {
  const std::vector<std::string_view> parts = split(object, '/');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
    throw Error(Code::Invalid, concat("expected KIND/NAME, found ", quote(object)));
  }
  std::string target = "/why";
  net::append_query(target,
                    {{"kind", std::string(parts[0])}, {"namespace", ns}, {"name", std::string(parts[1])}});
  const Json answer = fetch(options, target);
  if (!options.output.empty()) return answer.dump() + "\n";
  return render_why(answer) +
         (has_waiting_controller(answer) ? render_whom_to_ask(answer, fetch(options, "/status")) : "");
}

}  // namespace davit::cli
