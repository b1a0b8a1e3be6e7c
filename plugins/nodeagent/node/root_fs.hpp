#pragma once

#include "nodeagent/base/digest.hpp"
#include "nodeagent/base/open_file.hpp"
#include "nodeagent/plan/plan.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nodeagent {

/// The node's file system. The kernel resolves every path as if the root directory were "/", so no path or
/// symlink can lead outside it. A change to a file is atomic, is on disk when the call returns, and never
/// follows a symlink in the last path element. Reads are thread-safe, but only one thread at a time may make
/// changes through one object.
class RootFs {
 public:
  /// Objects that make changes concurrently need different `writer`s, which name their temporary files.
  explicit RootFs(const std::string& directory, std::string_view writer = {});

  [[nodiscard]] int fd() const noexcept { return top_.get(); }

  [[nodiscard]] FileState inspect(std::string_view path, bool with_hash = false) const;
  [[nodiscard]] bool has_directory(std::string_view path) const;
  /// Returns the file's content, or nothing if it does not exist. It follows symlinks.
  [[nodiscard]] std::optional<std::string> read(std::string_view path, std::size_t limit) const;
  [[nodiscard]] std::string read_link(std::string_view path) const;
  /// Returns the paths of a directory's entries, or none if it is not a directory.
  [[nodiscard]] std::vector<std::string> list(std::string_view directory) const;
  /// Returns an O_PATH descriptor, which is closed if the path does not exist. It follows symlinks.
  [[nodiscard]] OpenFile locate(std::string_view path) const;

  /// Creates a directory and its missing parents, and returns it open. The parents get mode 0755. An existing
  /// directory keeps its mode.
  OpenFile make_directory(std::string_view path,
                          unsigned mode = 0755) const;  // NOLINT(modernize-use-nodiscard)
  /// Opens a file for reading and appending, and creates it with mode 0600 if necessary. Changes to it are
  /// not atomic.
  [[nodiscard]] OpenFile open_for_append(std::string_view path) const;

  void write(std::string_view path, std::string_view bytes, unsigned mode) const;
  /// Copies a regular file with its owner and extended attributes, such as its SELinux label and its ACL.
  void copy(std::string_view from, std::string_view to, unsigned mode) const;
  /// Copies a symlink with its owner.
  void copy_link(std::string_view from, std::string_view to) const;
  void link(std::string_view path, const std::string& target) const;
  void set_mode(std::string_view path, unsigned mode) const;
  /// Moves a file or a directory into an existing directory of the same file system. It replaces a file that
  /// is at `to`.
  void move(std::string_view from, std::string_view to) const;

  // The following functions succeed if the path does not exist.

  void remove(std::string_view path) const;
  void remove_directory_if_empty(std::string_view path) const;
  void remove_tree(std::string_view path) const;
  /// Removes `path` recursively, except for the paths that `should_keep` accepts and the directories that
  /// contain them.
  void prune(const std::string& path, const std::function<bool(const std::string&)>& should_keep) const;
  /// Removes the temporary files that a crash of this writer left in `directory` and in its ancestors.
  void remove_temp_files(std::string_view directory) const;

 private:
  friend class AtomicFile;

  /// These return a closed `OpenFile` if the path does not exist. So does `open_directory` if the path is not
  /// a directory.
  [[nodiscard]] OpenFile open(std::string_view path, int flags) const;
  [[nodiscard]] OpenFile open_directory(std::string_view path) const;
  [[nodiscard]] OpenFile open_regular(std::string_view path, int flags) const;
  [[nodiscard]] OpenFile make_directory(std::string_view path, unsigned mode, int links_left) const;

  /// Creates the temporary file with mode 0, so that it is never more readable than the final file.
  [[nodiscard]] OpenFile create_temp(const OpenFile& directory, std::string_view path) const;
  void create_temp_link(const OpenFile& directory, std::string_view path, const std::string& target) const;
  void rename_temp_to(const OpenFile& directory, std::string_view path) const;
  void remove_temp(const OpenFile& directory) const noexcept;

  std::string temp_name_;
  OpenFile top_;
};

/// Writes a file's new content to a temporary file, which `commit` renames into place. Without a commit, the
/// destructor removes the temporary file and the old file is unchanged.
class AtomicFile {
 public:
  /// Throws if `path` is a directory or a special file, such as a device.
  AtomicFile(const RootFs& root, std::string_view path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(std::string_view bytes);
  /// Gives the file the owner and the extended attributes of `source`. Call it after the last `append`.
  void copy_attributes(const OpenFile& source);
  /// Replaces the file, and returns the SHA-256 of its new content.
  std::string commit(unsigned mode);

 private:
  const RootFs& root_;
  std::string path_;
  OpenFile directory_;
  OpenFile file_;
  Hasher hasher_;
};

}  // namespace nodeagent
