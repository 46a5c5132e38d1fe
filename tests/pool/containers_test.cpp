#include <stillframe/alloc_tracker.h>
#include <stillframe/alloc_tracker/doctest.h>

#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <random>
#include <unordered_map>

#include "empty_pool.h"
#include "support/keep.h"

namespace stillframe::test {
namespace {

template <class Frame>
void CheckWarmAfterOneFrame(Frame frame) {
  TrimPool();
  CHECK(MeasureAllocations(frame).allocations > 0);
  CHECK_NO_ALLOC(frame());
}

struct alignas(256) Wide {
  int value;
};

using Resources = std::array<std::pmr::memory_resource*, 2>;
using Entry = std::pair<const int, int>;
using PooledMap = std::map<int, int, std::less<>, PoolAllocator<Entry>>;

TEST_CASE_FIXTURE(EmptyPool, "a vector of 100,000 elements is rebuilt without allocating") {
  CheckWarmAfterOneFrame([] {
    PooledVector<int> numbers;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): growth is what is tested.
    for (int i = 0; i < 100000; ++i) numbers.push_back(i);
    CHECK(numbers[99999] == 99999);
  });
}

TEST_CASE_FIXTURE(EmptyPool, "maps, deques and strings are rebuilt without allocating") {
  CheckWarmAfterOneFrame([] {
    PooledMap ordered;
    std::unordered_map<PooledString, int, std::hash<PooledString>, std::equal_to<>,
                       PoolAllocator<std::pair<const PooledString, int>>>
        hashed;
    std::deque<Wide, PoolAllocator<Wide>> wide;
    for (int i = 0; i < 1000; ++i) {
      ordered[i] = hashed[PooledString(static_cast<std::size_t>(i), 'x')] = i;
      wide.push_back({i});
    }
    CHECK(ordered.at(700) == 700);
    CHECK(hashed.at(PooledString(700, 'x')) == 700);
    CHECK(IsAligned(&wide[700], 256));
  });
}

TEST_CASE_FIXTURE(EmptyPool, "a map node costs one node") {
  const PooledMap map = {{1, 2}};
  CHECK(GetPoolStats().upstream_bytes <= 64);
}

TEST_CASE_FIXTURE(EmptyPool, "a type may hold a vector of itself") {
  struct Tree {
    PooledVector<Tree> children;
  } root;
  root.children.resize(3);
  CHECK(root.children[2].children.empty());
}

TEST_CASE_FIXTURE(EmptyPool, "the resource and the arena serve pmr containers without allocating") {
  FrameArena arena;
  for (std::pmr::memory_resource* resource : Resources{PoolResource(), &arena}) {
    CheckWarmAfterOneFrame([&] {
      arena.Reset();
      std::pmr::map<int, std::pmr::string> names(resource);
      for (int i = 0; i < 2000; ++i) names[i].assign(static_cast<std::size_t>(i % 90), 'n');
      CHECK(names[89].size() == 89);
    });
    CHECK(resource->is_equal(*resource));
    CHECK_FALSE(resource->is_equal(*std::pmr::new_delete_resource()));
  }
}

TEST_CASE_FIXTURE(EmptyPool, "the resource and the arena honour any size and alignment") {
  struct Block {
    char* data;
    std::size_t bytes, alignment;
  };
  FrameArena arena;
  for (std::pmr::memory_resource* resource : Resources{PoolResource(), &arena}) {
    std::mt19937 random(3);
    std::vector<Block> blocks(1500);
    for (Block& b : blocks) {
      b.bytes = random() % (std::size_t{1} << random() % 15);
      b.alignment = std::size_t{1} << random() % 15;
      b.data = static_cast<char*>(resource->allocate(b.bytes, b.alignment));
      CHECK(IsAligned(b.data, b.alignment));
      std::memset(b.data, static_cast<char>(b.bytes), b.bytes);
    }
    for (const Block& b : blocks) {
      CHECK(std::string_view(b.data, b.bytes) == std::string(b.bytes, static_cast<char>(b.bytes)));
      resource->deallocate(b.data, b.bytes, b.alignment);
    }
  }
}

TEST_CASE_FIXTURE(EmptyPool, "allocators refuse a size that overflows") {
  FrameArena arena;
  Keep(arena.Allocate(10));
  const volatile std::size_t huge = SIZE_MAX;  // volatile: the compiler would warn of the size
  CHECK_THROWS_AS(Keep(PoolAllocator<Wide>().allocate(huge / 256 + 2)), std::bad_alloc);
  CHECK_THROWS_AS(Keep(PoolResource()->allocate(huge - 3, 16)), std::bad_alloc);
  CHECK_THROWS_AS(Keep(arena.Allocate(huge - 3)), std::bad_alloc);
  CHECK(arena.size() == 10);
}

TEST_CASE_FIXTURE(EmptyPool, "an arena keeps its storage over Reset, even 16 MiB and more") {
  FrameArena arena(100);
  CHECK(arena.capacity() >= 100);
  const void* first = arena.Allocate(100);
  CHECK_ALLOCS(1, Keep(arena.Allocate(20 * kMiB)));
  arena.Reset();
  TrimPool();
  CHECK(arena.size() == 0);
  CHECK(arena.Allocate(100) == first);
  CHECK_NO_ALLOC(Keep(arena.Allocate(20 * kMiB)));
  arena.Release();
  CHECK(arena.capacity() == 0);
}

}  // namespace
}  // namespace stillframe::test
