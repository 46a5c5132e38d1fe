// An allocator that the hooks can't get in front of: compiled into a program, or preloaded first.
#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's other names for its allocator
extern "C" {
void* __libc_malloc(std::size_t bytes);
void __libc_free(void* block);

void* malloc(std::size_t bytes) { return __libc_malloc(bytes); }
void free(void* block) { __libc_free(block); }
}
// NOLINTEND(bugprone-reserved-identifier)
