// The C interface of a test with no cluster.
#include "client.h"

#include "offline_cluster.hpp"
#include "reply.hpp"

#include <davit/time.hpp>

#include <cstdlib>
#include <memory>
#include <new>

struct davit_test_offline {
  davit::offline::Cluster cluster;
};

namespace davit::offline {
namespace {

Json result_of(const davit_test_reply& reply) {
  const std::unique_ptr<char, decltype(&std::free)> text(reply.text, std::free);
  if (!text) throw std::bad_alloc();
  if (reply.code != DAVIT_OK) throw Error(static_cast<Code>(reply.code), text.get());
  return Json::parse(text.get());
}

Json run_command(Cluster& cluster, std::string_view command, const Json& arguments) {
  const std::string_view path = arguments["path"].as_string();
  if (command == "get") return cluster.get(path);
  if (command == "list") return cluster.list(path);
  if (command == "patch") return cluster.patch(path, arguments["patch"]);
  if (command == "remove") return cluster.remove(path, arguments["options"]);
  if (command == "apply") return cluster.apply(arguments["object"], arguments["namespace"].as_string());
  if (command == "requests") return cluster.requests();
  if (command == "errors") return cluster.errors();
  if (command == "effects") return cluster.effects();
  if (command == "now") return format_micro_time(now());
  if (command == "advance") {
    cluster.advance(std::chrono::milliseconds(arguments.as_int()));
  } else if (command == "restart") {
    cluster.restart();
  } else {
    throw Error(Code::Invalid, concat("there is no command ", command));
  }
  return {};
}

}  // namespace
}  // namespace davit::offline

davit_test_reply davit_test_start_offline(davit_str config_file, davit_test_http_fn respond, void* context,
                                          davit_test_offline** offline) {
  return davit::test::reply_of([&] {
    const auto responder = [=](const davit::Json& request) {
      const std::string text = request.dump();
      return davit::offline::result_of(respond(context, {text.data(), text.size()}));
    };
    *offline = new davit_test_offline{{std::string(davit::test::view(config_file)), responder}};
    return std::string();
  });
}

void davit_test_stop_offline(davit_test_offline* offline) {
  delete offline;
}

davit_test_reply davit_test_ask_offline(davit_test_offline* offline, davit_str command, davit_str arguments) {
  using davit::test::view;
  return davit::test::reply_of([&] {
    return davit::offline::run_command(offline->cluster, view(command), davit::Json::parse(view(arguments)))
        .dump();
  });
}
