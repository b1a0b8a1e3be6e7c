#include "manager/file_watch.hpp"

#include <davit/text.hpp>

#include <sys/stat.h>

#include <utility>

namespace davit::manager {
namespace {

std::string stamp_of(const std::string& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return {};
  return concat(status.st_dev, " ", status.st_ino, " ", status.st_size, " ", status.st_ctim.tv_sec, " ",
                status.st_ctim.tv_nsec);
}

}  // namespace

FileWatch::Stamps FileWatch::stamps() const {
  Stamps current = marked_;
  for (auto& [file, stamp] : current) stamp = stamp_of(file);
  return current;
}

void FileWatch::mark() {
  marked_ = stamps();
}

void FileWatch::watch(const std::set<std::string>& files) {
  std::erase_if(marked_, [&](const auto& entry) { return !files.contains(entry.first); });
  for (const std::string& file : files) {
    if (!marked_.contains(file)) marked_[file] = stamp_of(file);
  }
}

FileWatch::PollResult FileWatch::poll() {
  const Stamps before = std::exchange(last_seen_, stamps());
  if (last_seen_ == marked_) return PollResult::Unchanged;
  return last_seen_ == before ? PollResult::Changed : PollResult::Changing;
}

}  // namespace davit::manager
