// Uses the pool before main() and after it.
#include <stillframe/pool.h>

#include <cstdlib>

namespace {

struct CheckAtExit {
  ~CheckAtExit() {
    stillframe::ArrayPool<int>::Rent(7)[0] = 1;
    stillframe::TrimPool();
    if (stillframe::GetPoolStats().upstream_bytes != 0) std::_Exit(1);
  }
} g_destroyed_last;

const stillframe::PooledArray<int> g_array = stillframe::ArrayPool<int>::RentZeroed(100);
const std::pmr::vector<int> g_vector(100, stillframe::PoolResource());

}  // namespace

int main() { return g_array[99] + g_vector[99]; }
