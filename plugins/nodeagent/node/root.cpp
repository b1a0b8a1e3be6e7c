#include "nodeagent/node/root.hpp"

#include "nodeagent/base/path.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <climits>
#include <cstdio>
#include <memory>

namespace nodeagent {
namespace {

using Type = FileState::Type;

constexpr int max_links = 40;
// It views a literal, and so ends in a NUL.
constexpr const char* unfinished = paths::unfinished_name.data();

std::string name_in_folder(std::string_view path) {
  return std::string(name_of(path));
}

FileState state_in(const OpenFile& folder, std::string_view path) {
  struct stat status{};
  if (::fstatat(folder.get(), name_in_folder(path).c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno != ENOENT) throw system_failure("inspect", path);
    return {};
  }
  if (S_ISREG(status.st_mode))
    return {Type::Regular, status.st_mode & 07777U, static_cast<std::uint64_t>(status.st_size)};
  return {S_ISLNK(status.st_mode) ? Type::Link : Type::Other};
}

Error not_a_file(std::string_view path) {
  return {Code::Failed, concat(quote(path), " is a folder or a special file")};
}

/// The target, or nothing if it is no link.
std::string link_in(const OpenFile& folder, std::string_view path) {
  std::string target(PATH_MAX, '\0');
  const ssize_t length =
      ::readlinkat(folder.get(), name_in_folder(path).c_str(), target.data(), target.size());
  target.resize(static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  return target;
}

void discard_unfinished(const OpenFile& folder) noexcept {
  if (::unlinkat(folder.get(), unfinished, 0) != 0 && errno == EISDIR)
    ::unlinkat(folder.get(), unfinished, AT_REMOVEDIR);
}

void put_in_place(const OpenFile& folder, std::string_view path) {
  if (::renameat(folder.get(), unfinished, folder.get(), name_in_folder(path).c_str()) != 0) {
    const int cause = errno;
    discard_unfinished(folder);
    throw system_failure("replace", path, cause);
  }
  folder.sync();
}

/// It has no permissions yet, and so is never more readable than what it becomes.
OpenFile create_unfinished(const OpenFile& folder, std::string_view path) {
  discard_unfinished(folder);
  const int fd = ::openat(folder.get(), unfinished, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0);
  if (fd < 0) throw system_failure("write", path);
  return {fd, path};
}

void change_mode(const OpenFile& file, unsigned mode, std::string_view path) {
  if (::fchmod(file.get(), mode) != 0) throw system_failure("set the mode of", path);
  file.sync();
}

std::vector<std::string> names_in(const OpenFile& folder, std::string_view path) {
  const auto close = [](DIR* stream) { ::closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream(::fdopendir(::fcntl(folder.get(), F_DUPFD_CLOEXEC, 0)));
  if (!stream) throw system_failure("list", path);
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(stream.get())) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

}  // namespace

Root::Root(const std::string& folder) {
  const int fd = ::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) throw system_failure("open the root", folder);
  top_ = {fd, folder};
}

OpenFile Root::open(std::string_view path, int flags) const {
  const open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC),
                     .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  const std::string terminated(path);
  for (int tries = 1;; ++tries) {
    const long fd = ::syscall(SYS_openat2, top_.get(), terminated.c_str(), &how, sizeof how);
    if (fd >= 0) return {static_cast<int>(fd), path};
    if (errno == ENOENT || errno == ENOTDIR) return {};
    if (errno == ENOSYS) throw Error(Code::Failed, "the kernel lacks openat2, which came with Linux 5.6");
    // The kernel gives up on a ".." when anything on the machine is renamed at that moment.
    if (errno != EAGAIN || tries == 100) throw system_failure("open", path);
  }
}

OpenFile Root::open_folder(std::string_view path) const {
  return open(path, O_RDONLY | O_DIRECTORY);
}

OpenFile Root::open_regular(std::string_view path, int flags) const {
  const auto checked = [&](OpenFile file) {
    struct stat status{};
    if (file && (::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode))) throw not_a_file(path);
    return file;
  };
  // Merely opening a device can set it going, so first look without opening.
  if (!checked(open(path, flags | O_PATH))) return {};
  return checked(open(path, flags | O_RDONLY | O_NONBLOCK | O_NOCTTY));
}

FileState Root::inspect(std::string_view path, bool with_hash) const {
  const OpenFile folder = open_folder(parent_of(path));
  if (!folder) return {};
  FileState state = state_in(folder, path);
  struct stat status{};
  if (::fstat(folder.get(), &status) != 0) throw system_failure("inspect", parent_of(path));
  state.place = concat(status.st_dev, ":", status.st_ino, "/", name_of(path));
  if (with_hash && state.type == Type::Regular) {
    Hasher hasher;
    open_regular(path, O_NOFOLLOW).read([&](std::string_view block) { hasher.add(block); });
    state.sha256 = hasher.finish();
  }
  return state;
}

bool Root::has_folder(std::string_view path) const {
  return static_cast<bool>(open_folder(path));
}

std::optional<std::string> Root::read(std::string_view path, std::size_t limit) const {
  const OpenFile file = open_regular(path, 0);
  if (!file) return std::nullopt;
  return file.read_all(limit);
}

std::string Root::read_link(std::string_view path) const {
  return link_in(open_folder(parent_of(path)), path);
}

OpenFile Root::make_folder(std::string_view path, unsigned mode) const {
  return make_folder(path, mode, max_links);
}

OpenFile Root::make_folder(std::string_view path, unsigned mode, int links_left) const {
  if (OpenFile found = open_folder(path)) return found;
  const OpenFile parent = make_folder(parent_of(path), 0755, links_left);
  if (OpenFile found = open_folder(path)) return found;  // A link's target may end in "/" or "..".

  if (const std::string target = link_in(parent, path); !target.empty()) {
    if (links_left == 0) throw system_failure("make the folder", path, ELOOP);
    return make_folder(target.starts_with('/') ? target : concat(parent_of(path), "/", target), mode,
                       links_left - 1);
  }
  if (state_in(parent, path).type != Type::Absent) throw system_failure("make the folder", path, ENOTDIR);

  // Under another name until it has its mode, or a crash would leave it with the umask's for good.
  discard_unfinished(parent);
  if (::mkdirat(parent.get(), unfinished, 0700) != 0) throw system_failure("make the folder", path);
  OpenFile made(::openat(parent.get(), unfinished, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path);
  change_mode(made, mode, path);
  put_in_place(parent, path);
  return made;
}

OpenFile Root::make_nameless(std::string_view folder) const {
  const OpenFile parent = make_folder(folder, 0700);
  OpenFile file = create_unfinished(parent, folder);
  discard_unfinished(parent);
  return file;
}

void Root::write(std::string_view path, std::string_view bytes, unsigned mode) const {
  Replacement replacement(*this, path);
  replacement.append(bytes);
  replacement.commit(mode);
}

void Root::copy(std::string_view from, std::string_view to, unsigned mode) const {
  const OpenFile source = open_regular(from, O_NOFOLLOW);
  if (!source) throw system_failure("read", from, ENOENT);
  Replacement replacement(*this, to);
  source.read([&](std::string_view block) { replacement.append(block); });
  replacement.commit(mode);
}

void Root::link(std::string_view path, const std::string& target) const {
  const OpenFile folder = make_folder(parent_of(path));
  discard_unfinished(folder);
  if (::symlinkat(target.c_str(), folder.get(), unfinished) != 0) throw system_failure("write", path);
  put_in_place(folder, path);
}

void Root::set_mode(std::string_view path, unsigned mode) const {
  const OpenFile file = open_regular(path, O_NOFOLLOW);
  if (!file) throw system_failure("set the mode of", path, ENOENT);
  change_mode(file, mode, path);
}

void Root::rename(std::string_view path, std::string_view new_name) const {
  const OpenFile folder = open_folder(parent_of(path));
  if (::renameat(folder.get(), name_in_folder(path).c_str(), folder.get(), std::string(new_name).c_str()) !=
      0)
    throw system_failure("rename", path);
  folder.sync();
}

void Root::remove(std::string_view path) const {
  const OpenFile folder = open_folder(parent_of(path));
  if (!folder) return;
  const Type type = state_in(folder, path).type;
  if (type == Type::Other) throw not_a_file(path);
  if (type != Type::Absent && ::unlinkat(folder.get(), name_in_folder(path).c_str(), 0) != 0)
    throw system_failure("delete", path);
  // Also if it is gone: the process that deleted it may not have got this far.
  folder.sync();
}

void Root::remove_folder_if_empty(std::string_view path) const {
  const OpenFile parent = open_folder(parent_of(path));
  if (!parent) return;
  if (::unlinkat(parent.get(), name_in_folder(path).c_str(), AT_REMOVEDIR) == 0) return parent.sync();
  if (errno != ENOTEMPTY && errno != ENOENT && errno != ENOTDIR && errno != EBUSY)
    throw system_failure("delete", path);
}

void Root::prune(const std::string& path, const std::function<bool(const std::string&)>& keeps) const {
  if (const OpenFile folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW)) {
    for (const std::string& name : names_in(folder, path)) prune(concat(path, "/", name), keeps);
    if (!keeps(path)) remove_folder_if_empty(path);
  } else if (const OpenFile parent = open_folder(parent_of(path)); parent && !keeps(path)) {
    if (::unlinkat(parent.get(), name_in_folder(path).c_str(), 0) == 0) return parent.sync();
    if (errno != ENOENT) throw system_failure("delete", path);
  }
}

void Root::sweep(std::string_view folder) const {
  if (const OpenFile found = open_folder(folder)) discard_unfinished(found);
  if (folder != "/") sweep(parent_of(folder));
}

Replacement::Replacement(const Root& root, std::string_view path)
    : path_(path), folder_(root.make_folder(parent_of(path))) {
  if (state_in(folder_, path).type == Type::Other) throw not_a_file(path);
  file_ = create_unfinished(folder_, path);
}

Replacement::~Replacement() {
  if (file_) discard_unfinished(folder_);
}

void Replacement::append(std::string_view bytes) {
  file_.write(bytes);
  hasher_.add(bytes);
}

std::string Replacement::commit(unsigned mode) {
  change_mode(file_, mode, path_);
  // A program that is still open for writing cannot be run.
  file_ = {};
  put_in_place(folder_, path_);
  return hasher_.finish();
}

}  // namespace nodeagent
