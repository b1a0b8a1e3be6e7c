#include "cli/command_line.hpp"

#include <malloc.h>

int main(int argc, char** argv) {
  // By default glibc creates up to eight arenas for each core, and each keeps its own free memory.
  ::mallopt(M_ARENA_MAX, 2);
  // By default this threshold rises with the first large list, after which large buffers are never returned
  // to the kernel.
  ::mallopt(M_MMAP_THRESHOLD, 128 << 10);
  return davit::cli::run_command_line(argc, argv);
}
