// The general-purpose allocators that the pool is compared with, all in one process.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cstdio>
#include <vector>

namespace stillframe::bench {

/// Calling through these pointers costs what a program built with -fno-plt pays.
struct Allocator {
  const char* name;
  void* (*allocate)(std::size_t);
  void (*free)(void*, std::size_t);  // sized, where the allocator has such a call
};

/// The benchmark's link line has loaded each of these that is installed.
inline std::vector<Allocator> InstalledAllocators() {
  const struct {
    const char *name, *library, *allocate, *free;
  } known[] = {{"tcmalloc", "libtcmalloc_minimal.so.4", "tc_malloc", "tc_free_sized"},
               {"mimalloc", STILLFRAME_MIMALLOC_SONAME, "mi_malloc", "mi_free"},
               {"jemalloc", "libjemalloc.so.2", "malloc", "_ZdlPvm"},
               {"glibc", "libc.so.6", "malloc", "free"}};
  std::vector<Allocator> installed;
  for (const auto& entry : known) {
    void* library = dlopen(entry.library, RTLD_NOW | RTLD_NOLOAD);
    if (library == nullptr) {
      std::printf("%s is not installed, and is left out\n", entry.name);
      continue;
    }
    installed.push_back(
        {entry.name, reinterpret_cast<void* (*)(std::size_t)>(dlsym(library, entry.allocate)),
         reinterpret_cast<void (*)(void*, std::size_t)>(dlsym(library, entry.free))});
  }
  return installed;
}

}  // namespace stillframe::bench
