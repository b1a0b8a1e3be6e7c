#include "sandbox/core/service.hpp"

#include <davit/testing/checks.hpp>

namespace sandbox {
namespace {

using davit::test::includes;
using davit::test::yaml;

TEST(Service, NamesEachDistinctPortOnce) {
  EXPECT_THAT(service_ports(yaml(R"(
    containers:
      - ports: [{containerPort: 90}, {containerPort: 80, name: web}, {containerPort: 81, name: web}]
      - ports: [{containerPort: 90, name: late}, {containerPort: 80, protocol: SCTP}, {containerPort: 99, name: p-81-tcp}]
    initContainers:
      - ports: [{containerPort: 1}]
      - {restartPolicy: Always, ports: [{containerPort: 2}]})")),
              includes(yaml(
                  R"([{name: p-2-tcp, targetPort: 2}, {name: p-80-sctp}, {name: web, port: 80, protocol: TCP},
                               {name: p-81-tcp-2}, {name: late, port: 90}, {name: p-81-tcp, port: 99}])")));
}

}  // namespace
}  // namespace sandbox
