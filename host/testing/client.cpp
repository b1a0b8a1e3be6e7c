#include "client.h"

#include "api/client.hpp"
#include "api/kubeconfig.hpp"
#include "config/yaml.hpp"
#include "reply.hpp"

#include <davit/json.hpp>
#include <davit/text.hpp>

#include <algorithm>

struct davit_test_client {
  davit::api::Client client;
};

namespace {

namespace api = davit::api;
using davit::test::method_named;
using davit::test::reply_of;
using davit::test::view;

api::Request request_for(std::string_view target) {
  const auto mark = std::min(target.find('?'), target.size());
  api::Request request{.path = std::string(target.substr(0, mark))};
  for (const std::string_view pair : davit::split(target.substr(std::min(mark + 1, target.size())), '&'))
    request.query.emplace_back(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  return request;
}

}  // namespace

davit_test_reply davit_test_read_yaml(davit_str yaml) {
  return reply_of([&] { return davit::Json::array(davit::config::read_yaml(view(yaml), "test")).dump(); });
}

davit_test_reply davit_test_connect(davit_str kubeconfig, davit_test_client** client) {
  return reply_of([&] {
    api::Cluster cluster = api::load_cluster({.kubeconfig = std::string(view(kubeconfig))});
    std::string server = cluster.server;
    *client = new davit_test_client{api::Client(std::move(cluster), {.max_writes_in_flight = 0})};
    return server;
  });
}

void davit_test_disconnect(davit_test_client* client) {
  delete client;
}

davit_test_reply davit_test_send(davit_test_client* client, davit_str method, davit_str target,
                                 davit_str content_type, davit_str body) {
  return reply_of([&] {
    api::Request request = request_for(view(target));
    request.method = method_named(view(method));
    request.content_type = view(content_type);
    request.body = view(body);
    return client->client.send(request, davit::os::CancelScope().within(std::chrono::minutes(2)));
  });
}
