#include <stillframe/pool.h>

/// Rents and returns an array, and returns the number of trips that this plugin's pool has made.
extern "C" __attribute__((visibility("default"))) std::uint64_t UsePool() {
  stillframe::ArrayPool<char>::Rent(1000)[0] = 1;
  return stillframe::GetPoolStats().upstream_allocations;
}
