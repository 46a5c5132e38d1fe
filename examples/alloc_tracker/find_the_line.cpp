// A game loop with one careless line, and the tracker's report that points at it.
// Usage: find_the_line [--fixed]. It exits 1 if a steady frame allocated.
#include <stillframe/alloc_tracker.h>
#include <stillframe/text.h>

#include <cstdio>
#include <string>

class Hud {
 public:
  void DrawScore(int score) {
    const std::string text = "Your score so far: " + std::to_string(score);
    Draw(text);
  }

  void DrawScoreFixed(int score) {
    score_.SetFormat<"Your score so far: {}">(score);
    Draw(score_.View());
  }

 private:
  void Draw(std::string_view text) {
    for (const char glyph : text) last_glyph_ = glyph;
  }

  stillframe::Label score_;
  volatile char last_glyph_ = 0;
};

int main(int argc, char** argv) {
  const bool fixed = argc > 1 && argv[1] == std::string_view("--fixed");
  Hud hud;
  stillframe::FrameTracker frames;
  for (int frame = 0; frame < 600; ++frame) {
    {
      const stillframe::AllocZone zone("hud");
      fixed ? hud.DrawScoreFixed(frame * 25) : hud.DrawScore(frame * 25);
    }
    frames.EndFrame();
  }
  std::fputs(frames.TextReport().c_str(), stdout);
  return frames.Summary().over_budget_frames > 0 ? 1 : 0;
}
