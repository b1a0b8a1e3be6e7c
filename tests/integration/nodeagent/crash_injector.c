/* A library for LD_PRELOAD that kills the host with SIGKILL at a chosen crash point. There is a crash point
 * just before each change to a file and each message to systemd. The file that CRASH_COUNTDOWN_FILE names
 * holds a 64-bit counter, which the test may set. Each crash point decrements it, and kills the host if it
 * reaches 0. */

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

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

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
