// A whole UI frame: 500 events of four types, 1,000 labels of which a tenth change, and scratch
// arrays for the quads of those that do. The peer is the careful way to write it without
// stillframe.
#include <fmt/compile.h>
#include <stillframe/events.h>
#include <stillframe/pool.h>
#include <stillframe/text.h>

#include <algorithm>
#include <chrono>
#include <entt/signal/dispatcher.hpp>
#include <memory>
#include <vector>

#include "support/compare.h"
#include "text/string_label.h"

namespace stillframe::bench {
namespace {

constexpr std::size_t kLabels = 1000;
constexpr std::size_t kEvents = 500;

struct Damage {
  std::uint32_t unit;
  int amount;
};
struct Move {
  int dx, dy;
};
struct Sound {
  int id;
};
template <class String>
struct Chat {
  String text;
};

struct Quad {
  float x, y, u, v;
};

struct World {
  void OnDamage(const Damage& damage) {
    health[damage.unit] = (health[damage.unit] + damage.amount) % 1000;
  }
  void OnMove(const Move& move) { sum += static_cast<std::size_t>(move.dx + move.dy); }
  void OnSound(const Sound& sound) { sum += static_cast<std::size_t>(sound.id); }
  template <class String>
  void OnChat(const Chat<String>& chat) {
    sum += chat.text.size();
  }

  // A fifth are damage, each to another unit: a tenth of the labels.
  template <class String, class Post>
  void PostEvents(Post post) {
    for (std::size_t i = 0; i < kEvents / 5; ++i) {
      next_unit = (next_unit + 7) % kLabels;
      post(Damage{next_unit, 1 + static_cast<int>(i)});
      post(Move{1, 2});
      post(Sound{3});
      post(Move{2, 1});
      if (i % 10 == 0) {
        post(Chat<String>{String(line)});
      } else {
        post(Sound{4});
      }
    }
  }

  static void BuildQuads(std::string_view text, Quad* quads) {
    for (std::size_t i = 0; i < text.size(); ++i) {
      quads[i] = {static_cast<float>(i), 0, static_cast<float>(text[i]), 0};
    }
    benchmark::DoNotOptimize(quads);
  }

  std::vector<int> health = std::vector<int>(kLabels, 500);
  std::vector<int> max_health = std::vector<int>(kLabels, 1000);
  std::string_view line = "Sixty bytes of chat, which no string keeps in its own space.";
  std::uint32_t next_unit = 0;
  std::size_t sum = 0;
};

struct Ours : World {
  using Line = Chat<PooledString>;

  void Frame() {
    PostEvents<PooledString>([&](auto event) { bus.Post(std::move(event)); });
    bus.Dispatch();
    for (std::size_t i = 0; i < kLabels; ++i) {
      if (!labels[i].SetFormat<"HP {}/{}">(health[i], max_health[i])) continue;
      PooledArray<Quad> quads = ArrayPool<Quad>::Rent(labels[i].size());
      BuildQuads(labels[i].View(), quads.data());
    }
  }

  std::vector<Label> labels = std::vector<Label>(kLabels);
  EventBus<Damage, Move, Sound, Line> bus;
  Subscription subscriptions[4] = {
      bus.Subscribe<Damage>([this](const Damage& event) { OnDamage(event); }),
      bus.Subscribe<Move>([this](const Move& event) { OnMove(event); }),
      bus.Subscribe<Sound>([this](const Sound& event) { OnSound(event); }),
      bus.Subscribe<Line>([this](const Line& event) { OnChat(event); })};
};

// With kRemembers, each label's last numbers are kept by hand, to skip the formatting.
template <bool kRemembers>
struct Careful : World {
  Careful() {
    World& world = *this;
    dispatcher.sink<Damage>().template connect<&World::OnDamage>(world);
    dispatcher.sink<Move>().template connect<&World::OnMove>(world);
    dispatcher.sink<Sound>().template connect<&World::OnSound>(world);
    dispatcher.sink<Chat<std::string>>().template connect<&World::OnChat<std::string>>(world);
  }

  void Frame() {
    PostEvents<std::string>([&](auto event) { dispatcher.enqueue(std::move(event)); });
    dispatcher.update();
    for (std::size_t i = 0; i < kLabels; ++i) {
      const std::pair numbers(health[i], max_health[i]);
      if (kRemembers && std::exchange(last[i], numbers) == numbers) continue;
      char buffer[32];
      const char* end = fmt::format_to(buffer, FMT_COMPILE("HP {}/{}"), health[i], max_health[i]);
      if (!labels[i].SetNormal({buffer, static_cast<std::size_t>(end - buffer)})) continue;
      const auto quads = std::make_unique_for_overwrite<Quad[]>(labels[i].text.size());
      BuildQuads(labels[i].text, quads.get());
    }
  }

  std::vector<StringLabel> labels = std::vector<StringLabel>(kLabels);
  std::vector<std::pair<int, int>> last = std::vector<std::pair<int, int>>(kLabels);
  entt::dispatcher dispatcher;
};

template <class Game>
void TimeFrames(benchmark::State& state) {
  Game game;
  for (int frame = 0; frame < 20; ++frame) game.Frame();
  std::vector<double> times(static_cast<std::size_t>(state.max_iterations));
  auto time = times.begin();
  for (auto _ : state) {
    const auto start = std::chrono::steady_clock::now();
    game.Frame();
    *time++ =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  benchmark::DoNotOptimize(game.sum);
  std::sort(times.begin(), times.end());
  state.counters["p99_us"] = times[times.size() * 99 / 100];
  state.counters["worst_us"] = times.back();
}

[[maybe_unused]] const bool registered = [] {
  const std::string peer = "std::string, FMT_COMPILE, EnTT, tcmalloc";
  Add("a whole frame", "stillframe", TimeFrames<Ours>);
  Add("a whole frame", peer, TimeFrames<Careful<false>>);
  const std::string by_hand = "a whole frame, where the peer skips unchanged numbers by hand";
  Add(by_hand, "stillframe", TimeFrames<Ours>);
  Add(by_hand, peer, TimeFrames<Careful<true>>);
  return true;
}();

}  // namespace
}  // namespace stillframe::bench
