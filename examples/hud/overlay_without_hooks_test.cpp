#include <doctest/doctest.h>

#include "test_screen.h"

TEST_CASE("without hooks the overlay says so, and shows no zero") {
  TestScreen screen;
  stillframe::FrameTracker frames({.warmup_frames = 0});
  frames.EndFrame();
  const std::string text = screen.Read(frames);
  CHECK(text.find("Not measured: link stillframe::alloc_hooks") != std::string::npos);
  CHECK(text.find('0') == std::string::npos);
}
