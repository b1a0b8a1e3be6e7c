#include "crash/function_names.hpp"

#include <cxxabi.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef DAVIT_LIBBACKTRACE_HEADER
#include DAVIT_LIBBACKTRACE_HEADER
#endif

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace davit::crash {
namespace {

constexpr unsigned seconds_to_find_names = 2;

#ifdef DAVIT_LIBBACKTRACE_HEADER
// Unlike dladdr, libbacktrace reads the whole symbol table of each loaded file, which has the hidden and the
// static functions too.
void read_symbols(std::span<const std::uintptr_t> addresses, std::span<FunctionName> names) {
  const auto ignore_error = [](void*, const char*, int) {};
  const auto store = [](void* name, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
    if (symbol) *static_cast<const char**>(name) = symbol;
  };
  backtrace_state* const state = ::backtrace_create_state("/proc/self/exe", 0, ignore_error, nullptr);
  const auto symbol_at = [&](std::size_t index) {
    const char* symbol = "";
    if (state) ::backtrace_syminfo(state, addresses[index], store, ignore_error, static_cast<void*>(&symbol));
    return symbol;
  };
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = abbreviate_function(symbol_at(i));

  // The demangler uses the heap, which may be corrupt or locked. So it runs last, and replaces the mangled
  // names one at a time.
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!std::string_view(symbol_at(i)).starts_with("_Z")) continue;
    if (const char* const demangled = abi::__cxa_demangle(symbol_at(i), nullptr, nullptr, nullptr))
      names[i] = abbreviate_function(demangled);
  }
}
#else
void read_symbols(std::span<const std::uintptr_t> /*addresses*/, std::span<FunctionName> /*names*/) {}
#endif

// Returns the length of the operator at the start of `text`, if it has brackets that enclose nothing.
std::size_t operator_length(std::string_view text) {
  for (const std::string_view name :
       {"operator()", "operator<=>", "operator<<", "operator>>", "operator->", "operator<", "operator>"}) {
    if (text.starts_with(name)) return name.size();
  }
  return 0;
}

}  // namespace

std::span<const FunctionName> function_names(std::span<const std::uintptr_t> addresses) noexcept {
  void* const shared = ::mmap(nullptr, addresses.size() * sizeof(FunctionName), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return {};
  const std::span names(static_cast<FunctionName*>(shared), addresses.size());
  // Unlike fork, _Fork takes no lock.
  const pid_t child = ::_Fork();
  if (child == 0) {
    // A crash of the child must not leave a core dump that could be taken for the host's.
    for (const int signal : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT})
      static_cast<void>(std::signal(signal, [](int) { ::_exit(1); }));
    sigset_t none{};
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::alarm(seconds_to_find_names);
    read_symbols(addresses, names);
    ::_exit(0);
  }
  while (child > 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return names;
}

FunctionName abbreviate_function(std::string_view demangled) noexcept {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  // The compiler marks its own copies of a function, as in "f() [clone .cold]".
  demangled = demangled.substr(0, demangled.find(" [clone "));
  FunctionName name{};
  std::size_t size = 0;
  std::size_t depth = 0;
  while (!demangled.empty()) {
    const std::string_view piece = demangled.substr(
        0, demangled.starts_with(anonymous) ? anonymous.size()
                                            : std::max<std::size_t>(operator_length(demangled), 1));
    demangled.remove_prefix(piece.size());
    if (piece == "<" || piece == "(") {
      ++depth;
    } else if (piece == ">" || piece == ")") {
      depth -= depth > 0 ? 1 : 0;
    } else if (depth == 0 && piece != anonymous) {
      size += piece.copy(name.data() + size, name.size() - 1 - size);
    }
  }
  return name;
}

}  // namespace davit::crash
