#pragma once

#include <string_view>

namespace davit::listeners {

/// Is thrown when the host itself refuses a message. A client is sent this error, and its connection is
/// closed.
struct Rejection {
  int status = 400;
  /// This never quotes the message.
  std::string_view detail;
};

inline Rejection out_of_memory() {
  return {503, "The server has no memory left for this request."};
}

}  // namespace davit::listeners
