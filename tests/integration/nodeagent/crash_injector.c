/* Preloaded into the host, this sends it SIGKILL just before its Nth change to a file or message to systemd.
 * N is the 64-bit integer in the file that CRASH_COUNTDOWN_FILE names, which counts down and which the test
 * may set. */

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic int64_t* countdown;

__attribute__((constructor)) static void map_countdown(void) {
  const char* path = getenv("CRASH_COUNTDOWN_FILE");
  if (!path) abort();
  countdown =
      mmap(NULL, sizeof *countdown, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR | O_CLOEXEC), 0);
  if (countdown == MAP_FAILED) abort();
}

static void count_down(void) {
  if (atomic_fetch_sub(countdown, 1) == 1) raise(SIGKILL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved. */

int fchmod(int fd, mode_t mode) {
  count_down();
  return (int)syscall(SYS_fchmod, fd, mode);
}

int fsync(int fd) {
  count_down();
  return (int)syscall(SYS_fsync, fd);
}

int mkdirat(int directory, const char* name, mode_t mode) {
  count_down();
  return (int)syscall(SYS_mkdirat, directory, name, mode);
}

int renameat(int from_directory, const char* from, int to_directory, const char* to) {
  count_down();
  return renameat2(from_directory, from, to_directory, to, 0);
}

int unlinkat(int directory, const char* name, int flags) {
  if (faccessat(directory, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0) count_down();
  return (int)syscall(SYS_unlinkat, directory, name, flags);
}

ssize_t sendmsg(int fd, const struct msghdr* message, int flags) {
  int domain = 0;
  socklen_t size = sizeof domain;
  if (getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_UNIX) count_down();
  return syscall(SYS_sendmsg, fd, message, flags);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
