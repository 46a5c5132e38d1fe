// What the wrappers around buffer swaps need from the tracking of this process.
#pragma once

namespace stillframe::preload {

/// Ends a frame, unless the program ends its own with a FrameTracker.
void OnSwap();

/// Hides the calling thread's allocations from whichever copy of the hooks counts, and keeps errno.
class Unseen {
 public:
  Unseen();
  ~Unseen();
  Unseen(const Unseen&) = delete;
  Unseen& operator=(const Unseen&) = delete;

 private:
  int errno_;
};

}  // namespace stillframe::preload
