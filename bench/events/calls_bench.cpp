// Merging, the ring, and the queue's other calls, each beside what one would write by hand.
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "common.h"

namespace stillframe::bench {
namespace {

using benchmark::DoNotOptimize;
using benchmark::State;

struct Sound {
  int id, volume;
  [[nodiscard]] int MergeKey() const { return id; }
  void Merge(const Sound& newer) { volume = std::max(volume, newer.volume); }
};

struct Move {
  int buttons, dx;
  bool MergeAdjacent(const Move& newer) {
    if (newer.buttons != buttons) return false;
    dx += newer.dx;
    return true;
  }
};

// Posts sounds with scattered ids, then takes them with `drain`.
template <class Post, class Drain>
STILLFRAME_ALWAYS_INLINE void TimeMerging(State& state, int keys, Post post, Drain drain) {
  const std::vector<int> ids = RandomBelow(1 << 30, keys);
  std::vector<Sound> sounds;
  for (const int key : RandomBelow(keys, 5 * keys)) {
    sounds.push_back({ids[static_cast<std::size_t>(key)], static_cast<int>(sounds.size() % 97)});
  }
  TimeFrames(state, 5 * keys, [&] {
    for (const Sound& sound : sounds) post(sound);
    long volume = 0;
    drain([&](const Sound& sound) { volume += sound.volume; });
    DoNotOptimize(volume);
  });
}

void AddMerging(int keys) {
  const std::string name =
      "merging " + std::to_string(5 * keys) + " posts onto " + std::to_string(keys) + " keys";
  for (const bool shared : {false, true}) {
    Add(name, shared ? "stillframe, lock shared" : "stillframe", [=](State& state) {
      EventQueue<Sound> queue;
      if (shared) Share(queue);
      TimeMerging(
          state, keys, [&](const Sound& sound) { queue.Post(sound); },
          [&](auto handler) { queue.Drain(handler); });
    });
  }
  Add(name, "unordered_map and vector, one thread", [=](State& state) {
    std::unordered_map<int, std::size_t> places;
    std::vector<Sound> pending;
    const auto post = [&](const Sound& sound) {
      const auto [place, added] = places.try_emplace(sound.id, pending.size());
      added ? pending.push_back(sound) : pending[place->second].Merge(sound);
    };
    TimeMerging(state, keys, post, [&](auto handler) {
      std::for_each(pending.begin(), pending.end(), handler);
      pending.clear();
      places.clear();
    });
  });
  if (keys > 1000) return;
  Add(name, "linear scan, one thread", [=](State& state) {
    std::vector<Sound> pending;
    const auto post = [&](const Sound& sound) {
      const auto older = std::find_if(pending.begin(), pending.end(),
                                      [&](const Sound& other) { return other.id == sound.id; });
      older == pending.end() ? pending.push_back(sound) : older->Merge(sound);
    };
    TimeMerging(state, keys, post, [&](auto handler) {
      std::for_each(pending.begin(), pending.end(), handler);
      pending.clear();
    });
  });
}

// EventQueue's calls as a careful user would write them on a mutex and a deque.
template <class T>
class HandWritten {
 public:
  explicit HandWritten(const EventOptions& options)
      : capacity_(options.overflow == Overflow::kGrow ? SIZE_MAX : options.capacity),
        drops_(options.overflow == Overflow::kDropOldest) {}

  void Post(const T& event) {
    std::unique_lock guard(mutex_);
    if constexpr (detail::MergesAdjacent<T>) {
      if (!pending_.empty() && pending_.back().MergeAdjacent(event)) return;
    }
    if (pending_.size() == capacity_) {
      if (!drops_) return;
      pending_.pop_front();
    }
    pending_.push_back(event);
    const bool wake = sleepers_ != 0;
    guard.unlock();
    if (wake) ready_.notify_one();
  }
  void Emplace(int a, int b) { Post({a, b}); }

  std::optional<T> TryPop() {
    const std::lock_guard guard(mutex_);
    return Pop();
  }
  std::optional<T> WaitPop() {
    std::unique_lock guard(mutex_);
    ++sleepers_;
    ready_.wait(guard, [&] { return !pending_.empty(); });
    --sleepers_;
    return Pop();
  }

  template <class Handler>
  std::size_t DrainBatch(Handler handler, std::size_t limit = SIZE_MAX) {
    {
      const std::lock_guard guard(mutex_);
      if (pending_.empty()) return 0;
      const auto end = pending_.begin() + static_cast<long>(std::min(limit, pending_.size()));
      taken_.assign(pending_.begin(), end);
      pending_.erase(pending_.begin(), end);
    }
    handler(std::span(taken_));
    return taken_.size();
  }
  template <class Handler>
  std::size_t Drain(Handler handler, std::size_t limit = SIZE_MAX) {
    const auto each = [&](std::span<T> all) {
      if constexpr (std::is_void_v<decltype(handler(all[0]))>) {
        for (T& event : all) handler(event);
      } else {
        std::erase_if(taken_, [&](T& event) { return handler(event) == Consume::kDone; });
        const std::lock_guard guard(mutex_);
        pending_.insert(pending_.begin(), taken_.begin(), taken_.end());
      }
    };
    return DrainBatch(each, limit);
  }

  std::size_t size() {
    const std::lock_guard guard(mutex_);
    return pending_.size();
  }

 private:
  std::optional<T> Pop() {
    if (pending_.empty()) return std::nullopt;
    const T event = pending_.front();
    pending_.pop_front();
    return event;
  }

  std::size_t capacity_;
  bool drops_;
  int sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable ready_;
  std::deque<T> pending_;
  std::vector<T> taken_;
};

// `frame` does kFrameEvents things to either kind of queue.
template <class T, class Frame>
void AddCall(const std::string& name, const EventOptions& options, Frame frame) {
  Add("queue: " + name, "stillframe", [=](State& state) {
    EventQueue<T> queue(options);
    TimeFrames(state, kFrameEvents, [&] { frame(queue); });
  });
  Add("queue: " + name, "mutex and deque", [=](State& state) {
    HandWritten<T> queue(options);
    TimeFrames(state, kFrameEvents, [&] { frame(queue); });
  });
}

constexpr auto kUse = [](auto& event) { DoNotOptimize(event); };

void Fill(auto& queue) {
  for (int i = 0; i < kFrameEvents; ++i) queue.Emplace(i / 50, i);
}

void AddQueueCalls() {
  const auto fill_and_drain = [](auto& queue) {
    Fill(queue);
    queue.Drain(kUse);
  };
  AddCall<Hit>("Emplace, Drain", {}, fill_and_drain);
  AddCall<Move>("merging adjacent", {}, fill_and_drain);
  AddCall<Hit>("kReject, mostly full", {.capacity = 64, .overflow = Overflow::kReject},
               fill_and_drain);
  AddCall<Hit>("kDropOldest, mostly full", {.capacity = 64, .overflow = Overflow::kDropOldest},
               fill_and_drain);
  AddCall<Hit>("DrainBatch", {}, [](auto& queue) {
    Fill(queue);
    queue.DrainBatch([](std::span<Hit> all) { DoNotOptimize(all.back()); });
  });
  AddCall<Hit>("Drain 10 at a time", {}, [](auto& queue) {
    Fill(queue);
    for (int i = 0; i < kFrameEvents; i += 10) queue.Drain(kUse, 10);
  });
  AddCall<Hit>("Drain, retrying every other event", {}, [](auto& queue) {
    Fill(queue);
    queue.Drain([](Hit& hit) { return hit.damage % 2 ? Consume::kRetryLater : Consume::kDone; });
    queue.Drain(kUse);
  });
  AddCall<Hit>("each handler posts", {}, [](auto& queue) {
    Fill(queue);
    queue.Drain([&](Hit& hit) { queue.Post(hit); });
    queue.Drain(kUse);
  });
  AddCall<Hit>("Drain when empty", {}, [](auto& queue) {
    for (int i = 0; i < kFrameEvents; ++i) queue.Drain(kUse);
  });
  AddCall<Hit>("size", {}, [](auto& queue) {
    for (int i = 0; i < kFrameEvents; ++i) DoNotOptimize(queue.size());
  });
  AddCall<Hit>("TryPop", {}, [](auto& queue) {
    Fill(queue);
    while (auto hit = queue.TryPop()) DoNotOptimize(hit->damage);
  });
  AddCall<Hit>("WaitPop, from another thread", {}, [](auto& queue) {
    std::thread sender([&] { Fill(queue); });
    for (int i = 0; i < kFrameEvents; ++i) DoNotOptimize(queue.WaitPop());
    sender.join();
  });
  AddCall<Hit>("construct, post once, destroy", {}, []<class Queue>(Queue& /*unused*/) {
    for (int i = 0; i < kFrameEvents; ++i) Queue(EventOptions{}).Post({i, i});
  });
}

template <class Ring, class Frame>
void AddRing(const std::string& name, const std::string& contender, Frame frame) {
  Add("ring: " + name, contender, [=](State& state) {
    Ring ring(100);
    while (ring.size() < 100) {
      if constexpr (requires { ring.full(); }) ring.EmplaceBack();
    }
    TimeFrames(state, kFrameEvents, [&] {
      frame(ring);
      DoNotOptimize(ring);
    });
  });
}

void AddRingCalls() {
  using Ring = RingBuffer<Hit>;
  using Deque = std::deque<Hit>;
  AddRing<Ring>("PushOverwrite", "stillframe", [](Ring& ring) {
    for (int i = 0; i < kFrameEvents; ++i) ring.PushOverwrite({i, i});
  });
  AddRing<Deque>("PushOverwrite", "std::deque", [](Deque& ring) {
    for (int i = 0; i < kFrameEvents; ++i) {
      if (ring.size() == 100) ring.pop_front();
      ring.push_back({i, i});
    }
  });
  AddRing<Ring>("TryPop, TryPush", "stillframe", [](Ring& ring) {
    for (int i = 0; i < kFrameEvents; ++i) {
      if (const auto hit = ring.TryPop()) DoNotOptimize(ring.TryPush({hit->damage, i}));
    }
  });
  AddRing<Deque>("TryPop, TryPush", "std::deque", [](Deque& ring) {
    for (int i = 0; i < kFrameEvents && !ring.empty(); ++i) {
      const Hit hit = ring.front();
      ring.pop_front();
      if (ring.size() < 100) ring.push_back({hit.damage, i});
    }
  });
  const auto iterate = [](auto& ring) {
    for (int pass = 0; pass < kFrameEvents / 100; ++pass) {
      long damage = 0;
      for (const Hit& hit : ring) damage += hit.damage;
      DoNotOptimize(damage);
    }
  };
  AddRing<Ring>("iterate", "stillframe", iterate);
  AddRing<Deque>("iterate", "std::deque", iterate);
  const auto index = [places = RandomBelow(100, kFrameEvents)](auto& ring) {
    long damage = 0;
    for (const int place : places) damage += ring[static_cast<std::size_t>(place)].damage;
    DoNotOptimize(damage);
  };
  AddRing<Ring>("operator[]", "stillframe", index);
  AddRing<Deque>("operator[]", "std::deque", index);
}

[[maybe_unused]] const bool registered = [] {
  for (const int keys : {200, 4, 20'000}) AddMerging(keys);
  AddQueueCalls();
  AddRingCalls();
  return true;
}();

}  // namespace
}  // namespace stillframe::bench
