#include "bridge/library.hpp"

#include "bridge/convert.hpp"
#include "config/schema.hpp"
#include "config/yaml.hpp"
#include "os/file.hpp"

#include <davit/descriptor.hpp>
#include <davit/error.hpp>
#include <davit/names.hpp>
#include <davit/text.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace davit::bridge {
namespace {

constexpr const char* entry_symbol = "davit_plugin_entry";
constexpr std::size_t max_library_bytes = std::size_t{1} << 30U;

Error invalid_library(const std::string& why) {
  return {Code::Invalid, why};
}

struct Snapshot {
  Descriptor copy;
  std::size_t size = 0;
};

Snapshot take_snapshot(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw invalid_library(os::error_text(errno));
  if (!S_ISREG(status.st_mode) || status.st_size == 0) throw invalid_library("it is not a shared object");

  // Backtraces show this name.
  const std::string name = path.substr(path.rfind('/') + 1, 200);
  Snapshot snapshot{Descriptor(::memfd_create(name.c_str(), MFD_CLOEXEC))};
  while (const ssize_t count = ::sendfile(snapshot.copy.get(), file.get(), nullptr, max_library_bytes)) {
    if (count < 0) throw invalid_library(concat("it cannot be copied into memory: ", os::error_text(errno)));
    snapshot.size += static_cast<std::size_t>(count);
    if (snapshot.size >= max_library_bytes) throw invalid_library("it is 1 GiB or more");
  }
  return snapshot;
}

// The dynamic loader maps a file without checking its length, so a truncated file would crash the process
// with SIGBUS.
void check_whole(const Snapshot& snapshot) {
  const auto read_at = [&](auto& record, std::uint64_t offset) {
    return ::pread(snapshot.copy.get(), &record, sizeof record, static_cast<off_t>(offset)) == sizeof record;
  };

  ElfW(Ehdr) header{};
  const bool has_header = read_at(header, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) throw invalid_library("it is not a shared object");
  if (has_header && header.e_phentsize != sizeof(ElfW(Phdr)))
    throw invalid_library("it is not a shared object for this machine");

  std::uint64_t needed = std::max<std::uint64_t>(
      sizeof header, header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize);
  for (std::uint64_t i = 0; has_header && i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    const std::uint64_t offset = header.e_phoff + i * sizeof segment;
    needed = std::max(
        needed, read_at(segment, offset) ? segment.p_offset + segment.p_filesz : offset + sizeof segment);
  }
  if (needed > snapshot.size) {
    throw invalid_library(concat("it is truncated, with ", snapshot.size, " of ", needed, " bytes"));
  }
}

// The file is hashed in pieces, so that this adds nothing to the peak memory of the process.
std::string digest_of(const Snapshot& snapshot) {
  std::string digest;
  std::string piece(std::size_t{64} << 10U, '\0');
  off_t offset = 0;
  for (ssize_t count = 0; (count = ::pread(snapshot.copy.get(), piece.data(), piece.size(), offset)) > 0;
       offset += count) {
    digest += short_hash({piece.data(), static_cast<std::size_t>(count)}, 16);
  }
  return short_hash(digest, 16);
}

// Profilers find no symbols in a copy. So the file itself is loaded where nothing can overwrite it, which is
// on a read-only root file system such as a container's.
bool is_safe_in_place(const std::string& path) {
  struct stat own{};
  struct stat root{};
  struct statvfs mount{};
  return std::getenv("DAVIT_PLUGINS_IN_PLACE") ||
         (::stat(path.c_str(), &own) == 0 && ::stat("/", &root) == 0 && own.st_dev == root.st_dev &&
          ::statvfs("/", &mount) == 0 && (mount.f_flag & ST_RDONLY) != 0);
}

/// Chooses the path that each library is loaded from. The dynamic loader identifies a library by its path, so
/// one path is never used for two contents.
class Paths {
 public:
  const std::string& of(const std::string& digest, const std::string& file, Descriptor copy) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = by_digest_.find(digest); known != by_digest_.end()) return known->second;
    if (is_safe_in_place(file) && files_.insert(file).second) return by_digest_[digest] = file;
    // The path has the process ID instead of "self", so that a debugger can open it too.
    std::error_code failure;
    const std::string directory = std::filesystem::canonical("/proc/self/fd", failure);
    if (failure) throw invalid_library(concat("/proc is needed: ", failure.message()));
    return by_digest_[digest] = concat(directory, "/", copies_.emplace_back(std::move(copy)).get());
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> by_digest_;
  std::set<std::string> files_;
  std::vector<Descriptor> copies_;
};

const davit_plugin& load_entry(const std::string& path) {
  std::error_code failure;
  // RTLD_NOW makes a missing symbol fail here, and RTLD_LOCAL keeps plugins from sharing symbols.
  constexpr auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  const boost::dll::shared_library library(path, mode, failure);
  if (failure) {
    const char* const cause = ::dlerror();
    throw invalid_library(cause ? cause : failure.message());
  }
  if (!library.has(entry_symbol))
    throw invalid_library(concat("it is not a davit plugin: it exports no ", entry_symbol));
  return library.get<const davit_plugin>(entry_symbol);
}

void check_abi(const davit_plugin& entry) {
  if (entry.abi_major != DAVIT_ABI_MAJOR || entry.abi_minor > DAVIT_ABI_MINOR) {
    throw invalid_library(concat("it was built for ABI ", entry.abi_major, ".", entry.abi_minor,
                                 ", and this host has ABI ", DAVIT_ABI_MAJOR, ".", DAVIT_ABI_MINOR));
  }
  if (!entry.create) throw invalid_library("its entry has no create function");
}

Json read_schema(std::string_view text) {
  const auto documents = config::read_yaml(text, "its config schema");
  if (documents.empty()) return {};
  config::check_schema(documents.front());
  return documents.front();
}

}  // namespace

Library::Library(std::string path) : path_(std::move(path)) {
  try {
    Snapshot snapshot = take_snapshot(path_);
    check_whole(snapshot);
    digest_ = digest_of(snapshot);
    static Paths paths;
    entry_ = read_sized(&load_entry(paths.of(digest_, path_, std::move(snapshot.copy))));
    check_abi(entry_);
    config_schema_ = read_schema(view(entry_.config_schema));
  } catch (const Error& error) {
    throw error.within(concat("cannot load ", path_));
  }
}

}  // namespace davit::bridge
