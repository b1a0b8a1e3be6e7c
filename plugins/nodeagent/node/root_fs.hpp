#pragma once

#include "nodeagent/base/digest.hpp"
#include "nodeagent/base/open_file.hpp"
#include "nodeagent/plan/plan.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace nodeagent {

/// The node's file system. The kernel resolves every path as if this folder were "/", so none leads out of
/// it. Changes never follow a link in the last part, are durable when they return, and are all or nothing.
/// Reading is safe from any thread; changes are for one at a time.
class RootFs {
 public:
  explicit RootFs(const std::string& directory);

  [[nodiscard]] int fd() const noexcept { return top_.get(); }

  [[nodiscard]] FileState inspect(std::string_view path, bool with_hash = false) const;
  [[nodiscard]] bool has_directory(std::string_view path) const;
  /// Follows links. Nothing if there is no such file.
  [[nodiscard]] std::optional<std::string> read(std::string_view path, std::size_t limit) const;
  [[nodiscard]] std::string read_link(std::string_view path) const;

  /// Missing parents get 0755. A folder that exists keeps its mode.
  OpenFile make_directory(std::string_view path,
                          unsigned mode = 0755) const;  // NOLINT(modernize-use-nodiscard)
  /// A file for reading and writing that has no name, and so goes when it is closed.
  [[nodiscard]] OpenFile make_anonymous_file(std::string_view directory) const;

  void write(std::string_view path, std::string_view bytes, unsigned mode) const;
  void copy(std::string_view from, std::string_view to, unsigned mode) const;
  void link(std::string_view path, const std::string& target) const;
  void set_mode(std::string_view path, unsigned mode) const;
  /// Within its folder.
  void rename(std::string_view path, std::string_view new_name) const;

  // For these, what is already gone counts as done.

  void remove(std::string_view path) const;
  void remove_directory_if_empty(std::string_view path) const;
  /// Removes `path` and all below it, but for the paths that `should_keep` picks and the folders that they
  /// are in.
  void prune(const std::string& path, const std::function<bool(const std::string&)>& should_keep) const;
  /// Removes what a crash left unfinished in `directory` and above it.
  void remove_temp_files(std::string_view directory) const;

 private:
  friend class AtomicFile;

  /// Closed if there is nothing of that type at `path`.
  [[nodiscard]] OpenFile open(std::string_view path, int flags) const;
  [[nodiscard]] OpenFile open_directory(std::string_view path) const;
  [[nodiscard]] OpenFile open_regular(std::string_view path, int flags) const;
  [[nodiscard]] OpenFile make_directory(std::string_view path, unsigned mode, int links_left) const;

  OpenFile top_;
};

/// The next content of a file, which takes the old one's place in one step, or else leaves no trace.
class AtomicFile {
 public:
  /// Throws if there is a folder or a device at `path`.
  AtomicFile(const RootFs& root, std::string_view path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(std::string_view bytes);
  /// Returns the SHA-256 of the content.
  std::string commit(unsigned mode);

 private:
  std::string path_;
  OpenFile directory_;
  OpenFile file_;
  Hasher hasher_;
};

}  // namespace nodeagent
