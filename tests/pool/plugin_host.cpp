// A host that does not link stillframe. It unloads a plugin while a thread that used it lives on.
#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <thread>

int main(int /*argc*/, char** argv) {
  void* plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) {
    std::puts(dlerror());
    return 1;
  }
  const auto use_pool = reinterpret_cast<std::uint64_t (*)()>(dlsym(plugin, "UsePool"));
  std::atomic<std::uint64_t> trips = 0;
  std::atomic<bool> unloaded = false;
  std::thread user([&] {
    use_pool();
    trips = use_pool();
    while (!unloaded) std::this_thread::yield();
  });
  while (trips == 0) std::this_thread::yield();
  dlclose(plugin);
  unloaded = true;
  user.join();
  return trips == 1 ? 0 : 1;
}
