// The same loop for the pool and for std::allocator, in a module that is loaded at run time.
#include <stillframe/pool.h>

#include <memory>

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

STILLFRAME_ALWAYS_INLINE void Use(char* data) {
  *data = 1;
  asm volatile("" : : "r"(data) : "memory");
}

}  // namespace

EXPORT void RentEach(std::span<const std::size_t> sizes) {
  for (const std::size_t size : sizes) Use(stillframe::ArrayPool<char>::Rent(size).data());
}

EXPORT void AllocateEach(std::span<const std::size_t> sizes) {
  for (const std::size_t size : sizes) {
    char* data = std::allocator<char>().allocate(size);
    Use(data);
    std::allocator<char>().deallocate(data, size);
  }
}
