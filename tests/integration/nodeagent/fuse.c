/* Preloaded into the host, this sends it SIGKILL just before its Nth change to a file or message to systemd.
 * N is the 64-bit integer in the file that FUSE_FILE names, which counts down and which the test may set. */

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

static _Atomic int64_t* fuse;

__attribute__((constructor)) static void lay(void) {
  const char* path = getenv("FUSE_FILE");
  if (!path) abort();
  fuse = mmap(NULL, sizeof *fuse, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR | O_CLOEXEC), 0);
  if (fuse == MAP_FAILED) abort();
}

static void burn(void) {
  if (atomic_fetch_sub(fuse, 1) == 1) raise(SIGKILL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved. */

int fchmod(int fd, mode_t mode) {
  burn();
  return (int)syscall(SYS_fchmod, fd, mode);
}

int fsync(int fd) {
  burn();
  return (int)syscall(SYS_fsync, fd);
}

int mkdirat(int folder, const char* name, mode_t mode) {
  burn();
  return (int)syscall(SYS_mkdirat, folder, name, mode);
}

int renameat(int from_folder, const char* from, int to_folder, const char* to) {
  burn();
  return renameat2(from_folder, from, to_folder, to, 0);
}

int unlinkat(int folder, const char* name, int flags) {
  if (faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0) burn();
  return (int)syscall(SYS_unlinkat, folder, name, flags);
}

ssize_t sendmsg(int fd, const struct msghdr* message, int flags) {
  int domain = 0;
  socklen_t size = sizeof domain;
  if (getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_UNIX) burn();
  return syscall(SYS_sendmsg, fd, message, flags);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
