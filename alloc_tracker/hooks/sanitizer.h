// A sanitizer brings its own allocator, and offers callbacks in place of interposition.
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define STILLFRAME_SANITIZED_HOOKS 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(memory_sanitizer)
#define STILLFRAME_SANITIZED_HOOKS 1
#endif
#endif

namespace stillframe::hooks {

/// True if the process runs on a sanitizer's allocator, however the hooks were compiled.
bool SanitizerOwnsHeap();

/// Readies the replacements for malloc and new, and makes the linker include them.
void InstallInterposers();

}  // namespace stillframe::hooks
