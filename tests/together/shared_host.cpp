// With the shared library, a host and its plugins have one pool and one set of counters.
#include <dlfcn.h>
#include <stillframe/alloc_tracker.h>
#include <stillframe/alloc_tracker/doctest.h>
#include <stillframe/pool.h>

#include <atomic>
#include <thread>

namespace stillframe::test {
namespace {

struct Plugin {
  explicit Plugin(const char* path) : handle(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    REQUIRE(handle != nullptr);
    use_pool = reinterpret_cast<std::uint64_t (*)()>(dlsym(handle, "UsePool"));
  }
  void* handle;
  std::uint64_t (*use_pool)();
};

TEST_CASE("two plugins share the host's pool, and unload while a thread that used them lives on") {
  const Plugin first(FIRST_PLUGIN);
  const Plugin second(SECOND_PLUGIN);
  CHECK_ALLOCS(1, first.use_pool());
  CHECK_NO_ALLOC(CHECK(second.use_pool() == 1));
  CHECK(ArrayPool<char>::TryRent(1000).has_value());

  std::atomic<int> stage = 0;
  std::thread user([&] {
    first.use_pool();
    stage = 1;
    while (stage != 2) std::this_thread::yield();
  });
  while (stage != 1) std::this_thread::yield();
  dlclose(first.handle);
  CHECK(dlopen(FIRST_PLUGIN, RTLD_NOW | RTLD_NOLOAD) == nullptr);
  stage = 2;
  user.join();
  CHECK(GetPoolStats().shared_bytes == 1024);
  dlclose(second.handle);
}

}  // namespace
}  // namespace stillframe::test
