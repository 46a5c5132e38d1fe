// EventQueue beside concurrent queues, on one thread and across threads. Times are per event.
#include <atomic>
#include <cstdio>
#include <deque>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "common.h"

#ifdef HAVE_MOODYCAMEL
#include <concurrentqueue.h>
#endif
#ifdef HAVE_TBB
#include <oneapi/tbb/concurrent_queue.h>
#endif

namespace stillframe::bench {
namespace {

// Each contender has a Sender, which one thread makes and uses, and a Drain that counts.
template <class Queue>
struct PlainSender {
  explicit PlainSender(Queue& to) : queue(to) {}
  STILLFRAME_ALWAYS_INLINE void Post(const Hit& hit) { queue.Post(hit); }
  Queue& queue;
};

struct Ours {
  using Sender = PlainSender<Ours>;
  STILLFRAME_ALWAYS_INLINE void Post(const Hit& hit) { queue.Post(hit); }
  template <class Handler>
  std::size_t Drain(Handler handler) {
    return queue.Drain(handler);
  }
  EventQueue<Hit> queue;
};

struct OursShared : Ours {
  OursShared() { Share(queue); }
};

// Swapping the whole container out is the best use of a mutex.
template <class Container>
struct Locked {
  using Sender = PlainSender<Locked>;
  STILLFRAME_ALWAYS_INLINE void Post(const Hit& hit) {
    const std::lock_guard guard(mutex);
    pending.push_back(hit);
  }
  template <class Handler>
  std::size_t Drain(Handler handler) {
    taken.clear();
    {
      const std::lock_guard guard(mutex);
      pending.swap(taken);
    }
    for (Hit& hit : taken) handler(hit);
    return taken.size();
  }
  std::mutex mutex;
  Container pending, taken;
};

template <class Pop, class Handler>
std::size_t PopEach(Pop pop, Handler handler) {
  std::size_t count = 0;
  for (Hit hit{}; pop(hit); ++count) handler(hit);
  return count;
}

#ifdef HAVE_MOODYCAMEL
struct Moodycamel {
  using Sender = PlainSender<Moodycamel>;
  STILLFRAME_ALWAYS_INLINE void Post(const Hit& hit) { queue.enqueue(hit); }
  template <class Handler>
  std::size_t Drain(Handler handler) {
    return PopEach([&](Hit& hit) { return queue.try_dequeue(hit); }, handler);
  }
  moodycamel::ConcurrentQueue<Hit> queue;
};

struct MoodycamelTokens {
  struct Sender {
    explicit Sender(MoodycamelTokens& to) : queue(to.queue), token(queue) {}
    STILLFRAME_ALWAYS_INLINE void Post(const Hit& hit) { queue.enqueue(token, hit); }
    moodycamel::ConcurrentQueue<Hit>& queue;
    moodycamel::ProducerToken token;
  };
  template <class Handler>
  std::size_t Drain(Handler handler) {
    const std::size_t count = queue.try_dequeue_bulk(token, taken.data(), taken.size());
    for (Hit& hit : std::span(taken).first(count)) handler(hit);
    return count;
  }
  moodycamel::ConcurrentQueue<Hit> queue;
  moodycamel::ConsumerToken token{queue};
  std::vector<Hit> taken = std::vector<Hit>(1024);
};
#endif

#ifdef HAVE_TBB
struct Tbb {
  using Sender = PlainSender<Tbb>;
  STILLFRAME_ALWAYS_INLINE void Post(const Hit& hit) { queue.push(hit); }
  template <class Handler>
  std::size_t Drain(Handler handler) {
    return PopEach([&](Hit& hit) { return queue.try_pop(hit); }, handler);
  }
  tbb::concurrent_queue<Hit> queue;
};
#endif

template <class Queue>
void Receive(Queue& queue, int count) {
  long damage = 0;
  for (auto left = static_cast<std::size_t>(count); left != 0;) {
    const std::size_t received = queue.Drain([&](const Hit& hit) { damage += hit.damage; });
    if (received == 0) std::this_thread::yield();
    left -= received;
  }
  benchmark::DoNotOptimize(damage);
}

template <class Queue>
void PostThenDrain(benchmark::State& state, int count) {
  Queue queue;
  typename Queue::Sender sender(queue);
  TimeFrames(state, count, [&] {
    for (int i = 0; i < count; ++i) sender.Post({i, i & 7});
    Receive(queue, count);
  });
}

template <class Queue>
void AcrossThreads(benchmark::State& state, int senders) {
  constexpr int kEvents = 400'000;
  Queue queue;
  TimeFrames(state, kEvents, [&] {
    std::vector<std::thread> threads(static_cast<std::size_t>(senders));
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        typename Queue::Sender sender(queue);
        for (int i = 0, count = kEvents / senders; i < count; ++i) sender.Post({i, i & 7});
      });
    }
    Receive(queue, kEvents);
    for (std::thread& thread : threads) thread.join();
  });
}

template <class Queue>
void AddOnOneThread(const std::string& name) {
  for (const int count : {kFrameEvents, 4, 100'000}) {
    Add("queue: post " + std::to_string(count) + ", then drain", name,
        [count](benchmark::State& state) { PostThenDrain<Queue>(state, count); });
  }
}

template <class Queue>
void AddContender(const std::string& name) {
  AddOnOneThread<Queue>(name);
  Add("queue: one thread to another", name,
      [](benchmark::State& state) { AcrossThreads<Queue>(state, 1); });
  Add("queue: 8 senders to one receiver", name,
      [](benchmark::State& state) { AcrossThreads<Queue>(state, 8); });
}

void AddBulk() {
  const std::string name = "queue: post an array of 1000, then drain";
  static const std::vector<Hit> hits(kFrameEvents, Hit{1, 2});
  Add(name, "stillframe PostAll", [](benchmark::State& state) {
    Ours ours;
    TimeFrames(state, kFrameEvents, [&] {
      ours.queue.PostAll(hits);
      Receive(ours, kFrameEvents);
    });
  });
#ifdef HAVE_MOODYCAMEL
  Add(name, "moodycamel, tokens, bulk both ways", [](benchmark::State& state) {
    MoodycamelTokens peer;
    const moodycamel::ProducerToken token(peer.queue);
    TimeFrames(state, kFrameEvents, [&] {
      if (token.valid()) peer.queue.enqueue_bulk(token, hits.data(), hits.size());
      Receive(peer, kFrameEvents);
    });
  });
#endif
}

[[maybe_unused]] const bool registered = [] {
  if (!std::string_view(MISSING_PEERS).empty()) {
    std::printf("Peers left out because they are not installed:%s\n", MISSING_PEERS);
  }
  // glibc's mutexes skip their atomic instructions until a process has had a second thread.
  std::thread([] {}).join();

  AddContender<Ours>("stillframe");
  AddOnOneThread<OursShared>("stillframe, lock shared");
  AddContender<Locked<std::deque<Hit>>>("mutex and deque");
  AddContender<Locked<std::vector<Hit>>>("mutex and vector");
#ifdef HAVE_MOODYCAMEL
  AddContender<Moodycamel>("moodycamel");
  AddContender<MoodycamelTokens>("moodycamel, tokens, bulk dequeue");
#endif
#ifdef HAVE_TBB
  AddContender<Tbb>("oneTBB");
#endif
  AddBulk();
  return true;
}();

}  // namespace
}  // namespace stillframe::bench
