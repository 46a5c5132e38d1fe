// Makes the mistake that its argument names. Each must end the program or print one line.
#undef NDEBUG
#include <stillframe/events.h>

#include <string_view>

struct Ping {};
struct Pong {
  int key = 0;
  [[nodiscard]] int MergeKey() const { return key; }
  void Merge(const Pong& /*newer*/) {}
};

int main(int /*argc*/, char** argv) {
  const std::string_view mistake = argv[1];
  stillframe::RingBuffer<int> ring(2);
  if (mistake == "front") return ring.front() * 0;
  ring.PushOverwrite(0);
  if (mistake == "index") return ring[1] * 0;
  ring.PushOverwrite(0);
  if (mistake == "push") ring.EmplaceBack(0);

  if (mistake == "loop") {
    stillframe::EventBus<Ping, Pong> bus;
    const auto ping = bus.Subscribe<Ping>([&](const Ping& /*event*/) { bus.Post(Pong{}); });
    const auto pong = bus.Subscribe<Pong>([&](const Pong& /*event*/) { bus.Post(Ping{}); });
    bus.Post(Ping{});
    for (int frame = 0; frame < 300; ++frame) bus.Dispatch();
  }
  if (mistake == "overflow") {
    stillframe::EventQueue<Ping> queue;
    for (int i = 0; i < (1 << 20) + 5; ++i) queue.Post({});
  }
}
