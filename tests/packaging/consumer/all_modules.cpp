// Uses each module, without the hooks, and prints where the pool's memory came from.
#include <stillframe/alloc_tracker.h>
#include <stillframe/events.h>
#include <stillframe/pool.h>
#include <stillframe/text.h>
#include <stillframe/workers.h>

#include <cstdio>

namespace {

struct Hit {
  int target, damage;
  [[nodiscard]] int MergeKey() const { return target; }
  void Merge(const Hit& newer) { damage += newer.damage; }
};

struct Chat {
  stillframe::PooledString text;
};

}  // namespace

int main() {
  using namespace stillframe;
  const AllocZone zone("consumer");
  PooledVector<Label> labels(4);

  EventQueue<Hit> hits;
  hits.Post({1, 20});
  hits.Post({1, 22});
  hits.Drain([&](Hit& hit) { labels[0].SetFormat<"{:>3} {}">(hit.damage, Fixed(0.5, 1)); });

  EventBus<Hit, Chat> bus;
  const Subscription chat = bus.Subscribe<Chat>([&](const Chat& line) {
    labels[1].SetPattern("{who}: {0:.2}", line.text, Arg("who", "Ada"));
  });
  bus.Post(Chat{"hi there"});
  bus.Dispatch();

  WorkerPool workers({.threads = 1});
  const PassReport pass = workers.ForEach(
      labels, [](const Label&) { return 1000; }, [](Label& label) { label.Append("\r\n"); });

  const PooledArray<int> zeroes = ArrayPool<int>::RentZeroed(100);
  std::puts(PoolUpstreamName());
  const bool right = labels[0] == " 42 0.5\n" && labels[1] == "Ada: hi\n" && pass.parallel &&
                     zeroes[99] == 0 && !TrackerActive();
  return right ? 0 : 1;
}
