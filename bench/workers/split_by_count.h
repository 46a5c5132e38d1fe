// The pool that a user would write: resident threads behind a condition variable, an equal number
// of items for each, and a caller that waits.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace stillframe::bench {

class SplitByCount {
 public:
  explicit SplitByCount(std::size_t threads) : threads_(threads) {
    for (std::size_t i = 0; i < threads; ++i) threads_[i] = std::thread([this, i] { Serve(i); });
  }

  ~SplitByCount() {
    OnEachThread(nullptr);
    for (std::thread& thread : threads_) thread.join();
  }

  /// An empty task ends the threads.
  void OnEachThread(const std::function<void(std::size_t thread)>& task) {
    std::unique_lock hold(mutex_);
    task_ = &task;
    running_ = threads_.size();
    ++round_;
    hold.unlock();
    start_.notify_all();
    hold.lock();
    done_.wait(hold, [this] { return running_ == 0; });
  }

  template <class Item, class Body>
  void ForEach(std::vector<Item>& items, const Body& body) {
    const auto share = [&](std::size_t thread) {
      const std::size_t end = items.size() * (thread + 1) / threads_.size();
      for (std::size_t i = items.size() * thread / threads_.size(); i < end; ++i) body(items[i]);
    };
    OnEachThread(std::cref(share));
  }

 private:
  void Serve(std::size_t thread) {
    std::unique_lock hold(mutex_);
    for (std::size_t served = 0;; ++served) {
      start_.wait(hold, [&] { return round_ > served; });
      const bool stop = !*task_;
      hold.unlock();
      if (!stop) (*task_)(thread);
      hold.lock();
      if (--running_ == 0) done_.notify_one();
      if (stop) return;
    }
  }

  std::mutex mutex_;
  std::condition_variable start_;
  std::condition_variable done_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::size_t round_ = 0;
  std::size_t running_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace stillframe::bench
