// The disk sidecar, which reports over HTTP how full a Pod's volumes are.

#include "disks.hpp"
#include "options.hpp"
#include "server.hpp"

#include <davit/error.hpp>
#include <davit/json.hpp>
#include <davit/text.hpp>

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <vector>

namespace {

void print(std::FILE* stream, std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
}

void log(const sidecar::Options& options, std::string_view level, std::string_view message) {
  print(stderr, options.json_log ? davit::Json{{"level", level}, {"msg", message}}.dump() + "\n"
                                 : davit::concat(level, " ", message, "\n"));
}

int run(const std::vector<std::string_view>& args) {
  sidecar::Options options;
  try {
    options = sidecar::parse_options(args);
    if (options.help) {
      print(stdout, sidecar::usage);
      return 0;
    }
    const int listener = sidecar::listen_on(options.address);
    log(options, "info", davit::concat("serving /disk on ", options.address));
    sidecar::serve(listener, [&](std::string_view path) {
      return path == "/disk" ? sidecar::measure_disks(options) : sidecar::Response{"404 Not Found"};
    });
  } catch (const davit::Error& error) {
    log(options, "error", error.what());
    if (error.code() != davit::Code::Invalid) return 1;
    print(stderr, sidecar::usage);
    return 2;
  }
}

}  // namespace

int main(int argc, char** argv) {
  // The handler exits at once. The sidecar has no state to save, and this works even while `statvfs` hangs on
  // an unreachable network volume.
  for (const int number : {SIGTERM, SIGINT}) static_cast<void>(std::signal(number, [](int) { ::_exit(0); }));
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    print(stderr, error.what());
    return 1;
  }
}
