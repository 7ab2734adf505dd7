/* aem's runtime. The requests are in docs/protocol.md, and the rest in docs/runtime.md. */

#ifndef AEM_H
#define AEM_H

/* Written by cbindgen. `cargo test --package aem-runtime` brings it up to date. */

#include <stddef.h>
#include <stdint.h>

// One story, with its games. Any thread can use it, but only one at a time.
typedef struct AemStory AemStory;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens the `length` bytes of an exported `file`, which can be freed afterwards. `manager` is a name such
// as "safe", or null for the one that the file was exported with.
//
// The result is never null, and must be closed. `aem_error` says whether it can be played.
//
// # Safety
//
// `file` points to `length` bytes or is null. `manager` is a string that ends in zero, or null.
struct AemStory *aem_open(const uint8_t *file,
                          size_t length,
                          const char *manager);

// Why the story cannot be played, or null if it can. The text lasts until the story is closed.
//
// # Safety
//
// `story` came from `aem_open` and is not closed, or is null.
const char *aem_error(const struct AemStory *story);

// Answers one `request`. Both are JSON in UTF-8, and a refusal is `{"error": "..."}`. The answer is never
// null. It belongs to the story, and lasts until the next request or until the story is closed.
//
// # Safety
//
// `story` is as for `aem_error`, and no other thread is using it. `request` is a string that ends in zero, or null.
const char *aem_request(struct AemStory *story,
                        const char *request);

// Frees the story, and all texts that came from it.
//
// # Safety
//
// `story` is as for `aem_error`, and is not used again.
void aem_close(struct AemStory *story);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* AEM_H */
