// Stands in for a socket: a thread that posts the chat to a bus, in pieces that end anywhere, also
// inside a letter or between a CR and its LF.
//
// A piece carries its bytes inline, and the backlog is bounded by the queue of requests. So however
// late this thread runs, nothing has to grow.
#pragma once

#include <stillframe/events.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <thread>

#include "texts.h"

namespace hud {

struct ChatPiece {
  std::array<char, 8> bytes;
  std::size_t size;
};

using Bus = stillframe::EventBus<ChatPiece>;

/// For the thread that dispatches the bus, which must outlive it. Only construction allocates.
class ChatServer {
 public:
  explicit ChatServer(Bus& bus) : thread_([this, &bus] { Serve(bus); }) {
    // What a thread allocates as it starts must not land in some later frame.
    RequestPiece();
    CatchUp();
  }
  ~ChatServer() {
    requests_.Close();
    thread_.join();
  }

  /// Does not wait for the piece.
  void RequestPiece() {
    const std::size_t size = 1 + requested_ * 5 % sizeof(ChatPiece::bytes);
    if (requests_.Post(size) == stillframe::PostResult::kQueued) ++requested_;
  }

  /// Waits until each piece that was requested is on the bus.
  void CatchUp() const {
    for (std::size_t sent = sent_; sent != requested_; sent = sent_) sent_.wait(sent);
  }

 private:
  void Serve(Bus& bus) {
    std::size_t position = 0;
    while (const std::optional<std::size_t> size = requests_.WaitPop()) {
      ChatPiece piece = {};
      piece.size = kChat.copy(piece.bytes.data(), *size, position);
      position = (position + piece.size) % kChat.size();
      bus.Post(piece);
      ++sent_;
      sent_.notify_one();
    }
  }

  // Well under the bus's default capacity.
  stillframe::EventQueue<std::size_t> requests_{
      {.capacity = 64, .overflow = stillframe::Overflow::kReject}};
  std::size_t requested_ = 0;
  std::atomic<std::size_t> sent_ = 0;
  std::thread thread_;  // last, as it uses the others
};

}  // namespace hud
