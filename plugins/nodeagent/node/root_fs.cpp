#include "nodeagent/node/root_fs.hpp"

#include "nodeagent/base/path.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include <climits>
#include <cstdio>
#include <memory>
#include <mutex>

namespace nodeagent {
namespace {

using Type = FileState::Type;

constexpr int max_links = 40;

std::string name_in_directory(std::string_view path) {
  return std::string(name_of(path));
}

FileState state_in(const OpenFile& directory, std::string_view path) {
  struct stat status{};
  if (::fstatat(directory.get(), name_in_directory(path).c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno != ENOENT) throw errno_error("inspect", path);
    return {};
  }
  if (S_ISREG(status.st_mode))
    return {Type::Regular, status.st_mode & 07777U, static_cast<std::uint64_t>(status.st_size)};
  return {S_ISLNK(status.st_mode) ? Type::Link : Type::Other};
}

Error not_a_file(std::string_view path) {
  return {Code::Failed, concat(quote(path), " is a directory or a special file")};
}

/// Returns the target of the symlink at `path`, or an empty string if it is not a symlink.
std::string link_in(const OpenFile& directory, std::string_view path) {
  std::string target(PATH_MAX, '\0');
  const ssize_t length =
      ::readlinkat(directory.get(), name_in_directory(path).c_str(), target.data(), target.size());
  target.resize(static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  return target;
}

void change_mode(const OpenFile& file, unsigned mode, std::string_view path) {
  if (::fchmod(file.get(), mode) != 0) throw errno_error("set the mode of", path);
  file.sync();
}

// An agent that runs in a user namespace, or not as root, cannot give a file every owner. That is no reason
// to leave the file's content unrestored.
void check_chown(int result, std::string_view path) {
  if (result != 0 && errno != EINVAL && errno != EPERM) throw errno_error("set the owner of", path);
}

std::vector<std::string> names_in(const OpenFile& directory, std::string_view path) {
  const auto close = [](DIR* stream) { ::closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream(
      ::fdopendir(::fcntl(directory.get(), F_DUPFD_CLOEXEC, 0)));
  if (!stream) throw errno_error("list", path);
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(stream.get())) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

}  // namespace

RootFs::RootFs(const std::string& directory, std::string_view writer)
    : temp_name_(concat(paths::temp_name, writer.empty() ? "" : "-", writer)) {
  const int fd = ::open(directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) throw errno_error("open the root directory", directory);
  top_ = {fd, directory};
}

void RootFs::remove_temp(const OpenFile& directory) const noexcept {
  if (::unlinkat(directory.get(), temp_name_.c_str(), 0) != 0 && errno == EISDIR)
    ::unlinkat(directory.get(), temp_name_.c_str(), AT_REMOVEDIR);
}

void RootFs::rename_temp_to(const OpenFile& directory, std::string_view path) const {
  if (::renameat(directory.get(), temp_name_.c_str(), directory.get(), name_in_directory(path).c_str()) !=
      0) {
    const int cause = errno;
    remove_temp(directory);
    throw errno_error("replace", path, cause);
  }
  directory.sync();
}

OpenFile RootFs::create_temp(const OpenFile& directory, std::string_view path) const {
  remove_temp(directory);
  const int fd = ::openat(directory.get(), temp_name_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0);
  if (fd < 0) throw errno_error("write", path);
  return {fd, path};
}

void RootFs::create_temp_link(const OpenFile& directory, std::string_view path,
                              const std::string& target) const {
  remove_temp(directory);
  if (::symlinkat(target.c_str(), directory.get(), temp_name_.c_str()) != 0) throw errno_error("write", path);
}

OpenFile RootFs::open(std::string_view path, int flags) const {
  const open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC),
                     .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  const std::string terminated(path);
  for (int tries = 1;; ++tries) {
    const long fd = ::syscall(SYS_openat2, top_.get(), terminated.c_str(), &how, sizeof how);
    if (fd >= 0) return {static_cast<int>(fd), path};
    if (errno == ENOENT || errno == ENOTDIR) return {};
    if (errno == ENOSYS)
      throw Error(Code::Failed, "the kernel does not support openat2: Linux 5.6 or later is required");
    // openat2 fails with EAGAIN if it resolves a ".." while anything on the machine is being renamed, so
    // retry.
    if (errno != EAGAIN || tries == 100) throw errno_error("open", path);
  }
}

OpenFile RootFs::open_directory(std::string_view path) const {
  return open(path, O_RDONLY | O_DIRECTORY);
}

OpenFile RootFs::open_regular(std::string_view path, int flags) const {
  const auto checked = [&](OpenFile file) {
    struct stat status{};
    if (file && (::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode))) throw not_a_file(path);
    return file;
  };
  // Opening a device can have side effects, so check the file's type with O_PATH first.
  if (!checked(open(path, flags | O_PATH))) return {};
  return checked(open(path, flags | O_RDONLY | O_NONBLOCK | O_NOCTTY));
}

FileState RootFs::inspect(std::string_view path, bool with_hash) const {
  const OpenFile directory = open_directory(parent_of(path));
  if (!directory) return {};
  FileState state = state_in(directory, path);
  struct stat status{};
  if (::fstat(directory.get(), &status) != 0) throw errno_error("inspect", parent_of(path));
  state.identity = concat(status.st_dev, ":", status.st_ino, "/", name_of(path));
  if (with_hash && state.type == Type::Regular) {
    Hasher hasher;
    open_regular(path, O_NOFOLLOW).read([&](std::string_view block) { hasher.add(block); });
    state.sha256 = hasher.finish();
  }
  return state;
}

bool RootFs::has_directory(std::string_view path) const {
  return static_cast<bool>(open_directory(path));
}

std::optional<std::string> RootFs::read(std::string_view path, std::size_t limit) const {
  const OpenFile file = open_regular(path, 0);
  if (!file) return std::nullopt;
  return file.read_all(limit);
}

std::string RootFs::read_link(std::string_view path) const {
  return link_in(open_directory(parent_of(path)), path);
}

std::vector<std::string> RootFs::list(std::string_view directory) const {
  const OpenFile opened = open_directory(directory);
  std::vector<std::string> entries = opened ? names_in(opened, directory) : std::vector<std::string>();
  for (std::string& entry : entries) entry = clean(concat(directory, "/", entry));
  return entries;
}

OpenFile RootFs::locate(std::string_view path) const {
  return open(path, O_PATH);
}

OpenFile RootFs::make_directory(std::string_view path, unsigned mode) const {
  return make_directory(path, mode, max_links);
}

OpenFile RootFs::make_directory(std::string_view path, unsigned mode, int links_left) const {
  if (OpenFile found = open_directory(path)) return found;
  // Without this lock, a writer's new directory could replace the empty one that another writer has just
  // made.
  static std::recursive_mutex making;
  const std::scoped_lock lock(making);
  const OpenFile parent = make_directory(parent_of(path), 0755, links_left);
  // `path` may be a symlink's target that ends in "/" or "..", in which case it exists now.
  if (OpenFile found = open_directory(path)) return found;

  if (const std::string target = link_in(parent, path); !target.empty()) {
    if (links_left == 0) throw errno_error("create the directory", path, ELOOP);
    return make_directory(target.starts_with('/') ? target : concat(parent_of(path), "/", target), mode,
                          links_left - 1);
  }
  if (state_in(parent, path).type != Type::Absent) throw errno_error("create the directory", path, ENOTDIR);

  // The directory has a temporary name until its mode is set. Otherwise a crash could leave it with the wrong
  // mode permanently.
  remove_temp(parent);
  if (::mkdirat(parent.get(), temp_name_.c_str(), 0700) != 0) throw errno_error("create the directory", path);
  OpenFile made(::openat(parent.get(), temp_name_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
                path);
  change_mode(made, mode, path);
  rename_temp_to(parent, path);
  return made;
}

OpenFile RootFs::open_for_append(std::string_view path) const {
  const OpenFile directory = make_directory(parent_of(path), 0700);
  const int fd = ::openat(directory.get(), name_in_directory(path).c_str(),
                          O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (fd < 0) throw errno_error("write", path);
  return {fd, path};
}

void RootFs::write(std::string_view path, std::string_view bytes, unsigned mode) const {
  AtomicFile output(*this, path);
  output.append(bytes);
  output.commit(mode);
}

void RootFs::copy(std::string_view from, std::string_view to, unsigned mode) const {
  const OpenFile source = open_regular(from, O_NOFOLLOW);
  if (!source) throw errno_error("read", from, ENOENT);
  AtomicFile output(*this, to);
  source.read([&](std::string_view block) { output.append(block); });
  output.copy_attributes(source);
  output.commit(mode);
}

void RootFs::copy_link(std::string_view from, std::string_view to) const {
  const OpenFile source = open(from, O_PATH | O_NOFOLLOW);
  if (!source) throw errno_error("read", from, ENOENT);
  const struct stat status = source.status();
  const OpenFile directory = make_directory(parent_of(to));
  create_temp_link(directory, to, read_link(from));
  check_chown(
      ::fchownat(directory.get(), temp_name_.c_str(), status.st_uid, status.st_gid, AT_SYMLINK_NOFOLLOW), to);
  rename_temp_to(directory, to);
}

void RootFs::link(std::string_view path, const std::string& target) const {
  const OpenFile directory = make_directory(parent_of(path));
  create_temp_link(directory, path, target);
  rename_temp_to(directory, path);
}

void RootFs::set_mode(std::string_view path, unsigned mode) const {
  const OpenFile file = open_regular(path, O_NOFOLLOW);
  if (!file) throw errno_error("set the mode of", path, ENOENT);
  change_mode(file, mode, path);
}

void RootFs::move(std::string_view from, std::string_view to) const {
  const OpenFile source = open_directory(parent_of(from));
  const OpenFile target = open_directory(parent_of(to));
  if (!source || !target) throw errno_error("move", from, ENOENT);
  if (::renameat(source.get(), name_in_directory(from).c_str(), target.get(),
                 name_in_directory(to).c_str()) != 0)
    throw errno_error("move", from);
  target.sync();
  source.sync();
}

void RootFs::remove(std::string_view path) const {
  const OpenFile directory = open_directory(parent_of(path));
  if (!directory) return;
  const Type type = state_in(directory, path).type;
  if (type == Type::Other) throw not_a_file(path);
  if (type != Type::Absent && ::unlinkat(directory.get(), name_in_directory(path).c_str(), 0) != 0)
    throw errno_error("delete", path);
  // Sync even if the file was already gone. The process that deleted it may have crashed before it synced.
  directory.sync();
}

void RootFs::remove_directory_if_empty(std::string_view path) const {
  const OpenFile parent = open_directory(parent_of(path));
  if (!parent) return;
  if (::unlinkat(parent.get(), name_in_directory(path).c_str(), AT_REMOVEDIR) == 0) return parent.sync();
  if (errno != ENOTEMPTY && errno != ENOENT && errno != ENOTDIR && errno != EBUSY)
    throw errno_error("delete", path);
}

void RootFs::remove_tree(std::string_view path) const {
  prune(std::string(path), [](const std::string&) { return false; });
}

void RootFs::prune(const std::string& path,
                   const std::function<bool(const std::string&)>& should_keep) const {
  if (const OpenFile directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW)) {
    for (const std::string& name : names_in(directory, path)) prune(concat(path, "/", name), should_keep);
    if (!should_keep(path)) remove_directory_if_empty(path);
  } else if (const OpenFile parent = open_directory(parent_of(path)); parent && !should_keep(path)) {
    if (::unlinkat(parent.get(), name_in_directory(path).c_str(), 0) == 0) return parent.sync();
    if (errno != ENOENT) throw errno_error("delete", path);
  }
}

void RootFs::remove_temp_files(std::string_view directory) const {
  if (const OpenFile found = open_directory(directory)) remove_temp(found);
  if (directory != "/") remove_temp_files(parent_of(directory));
}

AtomicFile::AtomicFile(const RootFs& root, std::string_view path)
    : root_(root), path_(path), directory_(root.make_directory(parent_of(path))) {
  if (state_in(directory_, path).type == Type::Other) throw not_a_file(path);
  file_ = root.create_temp(directory_, path);
}

AtomicFile::~AtomicFile() {
  if (file_) root_.remove_temp(directory_);
}

void AtomicFile::append(std::string_view bytes) {
  file_.write(bytes);
  hasher_.add(bytes);
}

void AtomicFile::copy_attributes(const OpenFile& source) {
  // The owner comes first, because changing it clears the file's capabilities.
  const struct stat status = source.status();
  check_chown(::fchown(file_.get(), status.st_uid, status.st_gid), path_);

  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(
      static_cast<std::size_t>(std::max<ssize_t>(::flistxattr(source.get(), names.data(), names.size()), 0)));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string_view part : davit::split(names, '\0')) {
    // An attribute that the target's file system does not support is left out.
    const std::string name(part);
    if (const ssize_t size = ::fgetxattr(source.get(), name.c_str(), value.data(), value.size()); size >= 0)
      ::fsetxattr(file_.get(), name.c_str(), value.data(), static_cast<std::size_t>(size), 0);
  }
}

std::string AtomicFile::commit(unsigned mode) {
  change_mode(file_, mode, path_);
  // Close the file first, because a program that is open for writing cannot be executed (ETXTBSY).
  file_ = {};
  root_.rename_temp_to(directory_, path_);
  return hasher_.finish();
}

}  // namespace nodeagent
