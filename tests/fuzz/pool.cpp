// Sequences of pool operations, some on a second thread. No two blocks overlap, the limits hold,
// and nothing is left after a trim.
#include <stillframe/pool.h>

#include <thread>

#include "input.h"

namespace {

using namespace stillframe;

struct State {
  struct Bytes {
    char* data = nullptr;
    std::size_t size = 0, alignment = 1;
  };

  void Drop(std::size_t index) {
    const auto mark = static_cast<char>(index);
    PooledArray<char>& array = arrays[index];
    FUZZ_CHECK(array.empty() || (array[0] == mark && array[array.size() - 1] == mark));
    array.reset();
    const Bytes block = std::exchange(blocks[index], {});
    if (block.data == nullptr) return;
    FUZZ_CHECK(block.data[0] == mark && block.data[block.size - 1] == mark);
    PoolResource()->deallocate(block.data, block.size, block.alignment);
  }

  void Operate(FuzzedDataProvider& input, bool may_start_thread) {
    const auto index = input.ConsumeIntegralInRange<std::size_t>(0, std::size(arrays) - 1);
    const auto mark = static_cast<char>(index);
    const std::size_t size = 1 + (std::size_t{input.ConsumeIntegral<std::uint8_t>()}
                                  << input.ConsumeIntegralInRange(0, 12));
    PooledArray<char>& array = arrays[index];
    Drop(index);
    switch (input.ConsumeIntegralInRange(0, 11)) {
      case 0:
        array = ArrayPool<char>::TryRent(size).value_or(PooledArray<char>());
        break;
      case 1:
        ArrayPool<char>::Prewarm(size, index % 3);
        prewarmed = true;
        break;
      case 2:
        SetPoolBudget(budget = size * index);
        break;
      case 3:
        TrimPool();
        prewarmed = false;
        break;
      case 4: {
        const std::size_t alignment = std::size_t{1} << index % 15;
        char* data = static_cast<char*>(PoolResource()->allocate(size, alignment));
        FUZZ_CHECK(reinterpret_cast<std::uintptr_t>(data) % alignment == 0);
        data[0] = data[size - 1] = mark;
        blocks[index] = {data, size, alignment};
        break;
      }
      case 5:
        if (!may_start_thread) break;
        std::thread([&] {
          for (std::size_t i = 0; i < index; ++i) Operate(input, false);
        }).join();
        return;
      case 6:
        break;
      default:
        array = ArrayPool<char>::Rent(size);
    }
    if (!array.empty()) array[0] = array[array.size() - 1] = mark;
    FUZZ_CHECK(prewarmed || GetPoolStats().shared_bytes <= budget);
  }

  PooledArray<char> arrays[48];
  Bytes blocks[48];
  std::size_t budget = kDefaultPoolBudget;
  bool prewarmed = false;
};

}  // namespace

FUZZ_TARGET() {
  SetPoolBudget(kDefaultPoolBudget);
  State state;
  for (int step = 0; step < 200 && input.remaining_bytes() > 0; ++step) {
    state.Operate(input, step % 16 == 15);
  }
  for (std::size_t i = 0; i < std::size(state.arrays); ++i) state.Drop(i);
  const PoolStats stats = GetPoolStats();
  FUZZ_CHECK(stats.upstream_bytes - stats.shared_bytes <= std::size_t{8} << 20);
  TrimPool();
  FUZZ_CHECK(GetPoolStats().upstream_bytes == 0);
}
