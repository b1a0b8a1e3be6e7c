// Tests the real disk sidecar program.

#include "fixture.hpp"
#include "net/client.hpp"
#include "os/file.hpp"
#include "support/paths.hpp"
#include "support/tcp_connection.hpp"

#include <sys/statvfs.h>

namespace davit::test {
namespace {

using testing::HasSubstr;

class Sidecar : public testing::Test {
 protected:
  void start(const std::string& pvcs, const std::string& host = "127.0.0.1") {
    directory.write("data/file", "");
    process.emplace(
        Command{{build_path("libexec/davit/manager"), "healthcheck", "--pvcs", pvcs, "--log-format=json",
                 "--addr", concat(host, ":", port), "--mount-root", directory.path()}});
    ASSERT_TRUE(eventually([&] { return Json::parse(process->err())["level"]; }, "info"));
  }

  net::Response get(const std::string& target, std::string_view host = "127.0.0.1") const {
    return net::Client(net::parse_url(concat("http://", host, ":", port)))
        .send({.target = target}, os::CancelScope().within(default_patience));
  }

  const Scratch directory;
  const std::uint16_t port = free_port();
  std::optional<Process> process;
};

TEST_F(Sidecar, ReportsEachDistinctDirectoryAndFailsIfOneIsMissing) {
  start("data,,missing,data,..");
  struct statvfs disk{};
  ASSERT_EQ(::statvfs(directory.path().c_str(), &disk), 0);
  const net::Response reply = get("/disk");
  EXPECT_EQ(reply.status, 500);
  const Json entries = Json::parse(reply.body);
  EXPECT_THAT(
      entries,
      includes(Json::array({{{"pvc_name", "data"},
                             {"dir", directory.path("data")},
                             {"all_bytes", disk.f_blocks * disk.f_frsize},
                             {"error", nullptr}},
                            yaml("{pvc_name: missing, error: no such file or directory, all_bytes: null}"),
                            yaml("{pvc_name: '..', all_bytes: null}")})));
  for (const std::string_view field : {"available_bytes", "all_inodes", "free_inodes"})
    EXPECT_TRUE(entries.item(0)[field].is_int());
  EXPECT_EQ(get("/other").status, 404);

  directory.write("missing/file", "");
  EXPECT_FALSE(Json::parse(get("/disk").body).item(1).contains("error"));
  process->signal(SIGTERM);
  EXPECT_EQ(process->wait(), 0);
}

TEST_F(Sidecar, WithNoPvcsReturns500AndAnEmptyArrayOverIpv4AndIpv6) {
  start("", "");
  EXPECT_THAT(get("/disk"), testing::AllOf(testing::Field(&net::Response::status, 500),
                                           testing::Field(&net::Response::body, "[]")));
  EXPECT_EQ(get("/disk", "[::1]").status, 500);
}

TEST_F(Sidecar, StaysSmallAndAnswersWhileOtherClientsStall) {
  start("data");
  TcpConnection stalled = TcpConnection::connect(port);
  stalled.write("GET /di");
  TcpConnection endless = TcpConnection::connect(port);
  endless.write(std::string(20'000, 'x'));
  EXPECT_TRUE(endless.closed(default_patience));
  for (int i = 0; i < 100; ++i) ASSERT_EQ(get("/disk").status, 200);

  const std::string status = os::read_file(concat("/proc/", process->pid(), "/status"));
  EXPECT_LT(std::stoi(status.substr(status.find("VmHWM:") + 6)), 4096);
}

TEST_F(Sidecar, RejectsInvalidFlagsAndPrintsTheUsage) {
  for (const std::string flag : {"--nope=1", "--addr=nowhere", "--log-format=xml", "--pvcs"}) {
    const Finished finished = test::run({{build_path("libexec/davit/manager"), "healthcheck", flag}});
    EXPECT_EQ(finished.status, 2) << finished;
    EXPECT_THAT(finished.err, HasSubstr("usage: manager healthcheck"));
  }
}

}  // namespace
}  // namespace davit::test
