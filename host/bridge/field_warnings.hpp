#pragma once

#include "os/lru.hpp"

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

struct davit_call;
struct davit_request;

namespace davit::bridge {

/// Reports the fields that the API server drops from one plugin's writes. This class is thread-safe.
class FieldWarnings {
 public:
  using Texts = std::vector<std::string>;

  /// Returns the handler for the warnings about one write, which may run on any thread while `call` lasts. It
  /// adds the first few to `texts`, and logs each one that it has not logged lately for the same key.
  std::function<void(const std::string&)> handler_for(const davit_call& call, const davit_request& request,
                                                      std::shared_ptr<Texts> texts);

 private:
  bool is_new(const std::string& subject);

  std::mutex mutex_;
  os::Lru<bool> logged_{1024};
};

}  // namespace davit::bridge
