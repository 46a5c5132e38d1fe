#include "receiver.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "messages.h"

namespace stillframe::command {
namespace {

using preload::Channel;

// Returns how many bytes were waiting.
std::size_t Drain(Drawer& drawer) {
  Channel& channel = *drawer.channel;
  const std::uint64_t read = channel.read.load(std::memory_order_relaxed);
  const std::size_t size = std::min<std::uint64_t>(
      channel.written.load(std::memory_order_acquire) - read, Channel::kRingBytes);
  const std::size_t at = read % Channel::kRingBytes;
  const std::size_t before_wrap = std::min(size, Channel::kRingBytes - at);
  drawer.partial.append(channel.ring + at, before_wrap).append(channel.ring, size - before_wrap);
  channel.read.store(read + size, std::memory_order_release);

  ReadMessages(drawer.partial, drawer.log);
  return size;
}

}  // namespace

Receiver::Receiver(std::string folder, const detail::FrameLog::Limits& limits)
    : folder_(std::move(folder)), limits_(limits) {}

void Receiver::OpenNewChannels() {
  DIR* folder = opendir(folder_.c_str());
  if (folder == nullptr) return;
  while (const dirent* entry = readdir(folder)) {
    if (!std::string_view(entry->d_name).starts_with(preload::kChannelPrefix)) continue;
    const int file = openat(dirfd(folder), entry->d_name, O_RDWR | O_CLOEXEC);
    if (file < 0) continue;
    void* memory = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory == MAP_FAILED) continue;
    unlinkat(dirfd(folder), entry->d_name, 0);
    auto* channel = static_cast<Channel*>(memory);
    std::string program(channel->program, strnlen(channel->program, sizeof channel->program));
    drawers_.push_back({channel->pid, std::move(program), detail::FrameLog(limits_), channel, {}});
    ++drawer_count_;
  }
  closedir(folder);
}

bool Receiver::Poll() {
  OpenNewChannels();
  bool busy = false;
  for (Drawer& drawer : drawers_) {
    if (drawer.channel == nullptr) continue;
    // Asked first, so that the drain sees all that an ended process sent.
    const bool ended = kill(drawer.pid, 0) != 0 && errno == ESRCH;
    busy |= Drain(drawer) > Channel::kRingBytes / 4;
    if (ended) munmap(std::exchange(drawer.channel, nullptr), sizeof(Channel));
  }
  const Drawer* main = Main();
  drawers_.remove_if([&](const Drawer& d) { return d.channel == nullptr && &d != main; });
  return busy;
}

const Drawer* Receiver::Main() const {
  const auto most = std::max_element(
      drawers_.begin(), drawers_.end(),
      [](const Drawer& a, const Drawer& b) { return a.log.FrameCount() < b.log.FrameCount(); });
  return most != drawers_.end() ? &*most : nullptr;
}

std::vector<int> Receiver::RunningDrawers() const {
  std::vector<int> pids;
  for (const Drawer& drawer : drawers_) {
    if (drawer.channel != nullptr) pids.push_back(drawer.pid);
  }
  return pids;
}

}  // namespace stillframe::command
