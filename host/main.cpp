#include "cli/command_line.hpp"

#include <malloc.h>

int main(int argc, char** argv) {
  // By default glibc gives threads up to eight heaps for each core, and each keeps its own free memory.
  ::mallopt(M_ARENA_MAX, 2);
  // Left to adapt, this threshold rises with the first large list, and such buffers are never returned.
  ::mallopt(M_MMAP_THRESHOLD, 128 << 10);
  return davit::cli::run_command_line(argc, argv);
}
