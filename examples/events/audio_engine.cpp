// An audio engine on its own thread, which the game reaches only through a queue.
//
// Requests for one sound merge into the loudest. When channels are short, the most important sounds
// get them. Music waits its turn for a channel, while an effect that would come late is let go. The
// output device is simulated: it asks for one block of sound per game frame.
#include <stillframe/events.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <thread>

namespace {

// In order of importance.
enum class Sound { kFanfare, kExplosion, kGunshot, kFootstep, kMusic };

struct Clip {
  const char* name;
  int blocks;
  bool can_wait;
};

const Clip& ClipOf(Sound sound) {
  static constexpr std::array<Clip, 5> kClips = {{{"fanfare", 2, true},
                                                  {"explosion", 3, false},
                                                  {"gunshot", 2, false},
                                                  {"footstep", 1, false},
                                                  {"music", 4, true}}};
  return kClips[static_cast<std::size_t>(sound)];
}

struct PlaySound {
  Sound sound;
  int volume;

  [[nodiscard]] Sound MergeKey() const { return sound; }
  void Merge(const PlaySound& newer) { volume = std::max(volume, newer.volume); }
};

class AudioEngine {
 public:
  ~AudioEngine() {
    blocks_wanted_.Close();
    thread_.join();
  }

  /// From any thread. Returns at once.
  void Play(Sound sound, int volume) { requests_.Post({sound, volume}); }

  /// Stands in for the device. Returns how many sounds have been started so far.
  int PullBlock(int block) {
    blocks_wanted_.Post(block);
    return blocks_done_.WaitPop().value_or(0);
  }

 private:
  void Run() {
    while (const std::optional<int> block = blocks_wanted_.WaitPop()) {
      block_ = *block;
      requests_.DrainBatch([this](std::span<PlaySound> all) { StartMostImportant(all); });
      waiting_.Drain([this](const PlaySound& request) {
        return TryStart(request) ? stillframe::Consume::kDone : stillframe::Consume::kStop;
      });
      for (int& left : channels_) left = std::max(left - 1, 0);
      blocks_done_.Post(started_);
    }
  }

  void StartMostImportant(std::span<PlaySound> requests) {
    std::sort(requests.begin(), requests.end(),
              [](const PlaySound& a, const PlaySound& b) { return a.sound < b.sound; });
    for (const PlaySound& request : requests) {
      if (TryStart(request)) continue;
      const bool can_wait = ClipOf(request.sound).can_wait;
      if (can_wait) waiting_.Post(request);
      Print(request, can_wait ? "waits for a channel" : "is let go");
    }
  }

  bool TryStart(const PlaySound& request) {
    const auto channel = std::find(channels_.begin(), channels_.end(), 0);
    if (channel == channels_.end()) return false;
    *channel = ClipOf(request.sound).blocks;
    ++started_;
    Print(request, "plays");
    return true;
  }

  void Print(const PlaySound& request, const char* outcome) const {
    std::printf("block %d: %-9s at volume %3d %s\n", block_, ClipOf(request.sound).name,
                request.volume, outcome);
  }

  // One slot for each sound is enough, since duplicates merge.
  stillframe::EventQueue<PlaySound> requests_{
      {.capacity = 5, .overflow = stillframe::Overflow::kReject}};
  stillframe::EventQueue<PlaySound> waiting_;
  stillframe::EventQueue<int> blocks_wanted_;
  stillframe::EventQueue<int> blocks_done_;
  std::array<int, 2> channels_{};  // the blocks that each has left to play
  int block_ = 0;
  int started_ = 0;
  std::thread thread_{[this] { Run(); }};
};

}  // namespace

int main() {
  AudioEngine audio;
  int started = 0;
  for (int frame = 0; frame < 5; ++frame) {
    if (frame == 0) {
      audio.Play(Sound::kMusic, 50);
      audio.Play(Sound::kFootstep, 20);
      for (const int volume : {30, 80, 55}) audio.Play(Sound::kGunshot, volume);
      audio.Play(Sound::kExplosion, 100);
    }
    if (frame == 1) audio.Play(Sound::kFanfare, 70);
    started = audio.PullBlock(frame);
  }
  // The explosion, one gunshot, the fanfare and the music, each once.
  return started == 4 ? 0 : 1;
}
