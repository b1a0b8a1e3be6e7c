/* Cryptographic digests, so that a plugin need not link a library for them. */
#ifndef DAVIT_ABI_DIGEST_H
#define DAVIT_ABI_DIGEST_H

#include <davit/abi/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DAVIT_EXT_DIGEST "davit.digest/1"

typedef struct davit_digest_ext {
  uint32_t struct_size;

  /* Sets `hex` to the SHA-256 of `bytes`, as 64 lower-case hexadecimal digits.
   * [any] [`hex` is borrowed until the next function that returns a string on `call`] */
  davit_code (*sha256)(davit_call* call, davit_str bytes, davit_str* hex);
} davit_digest_ext;

#ifdef __cplusplus
}
#endif

#endif
