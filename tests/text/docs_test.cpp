// The code in docs/text.md.
#undef NDEBUG
#include <cassert>
#include <vector>

#include "model.h"

namespace stillframe::test {
namespace {

std::string g_shown;
void Layout(std::string_view text) { g_shown = text; }
void Button(const char* text) { g_shown = text; }
void Log(std::string_view error, std::size_t offset) {
  g_shown = fmt::format("{}: {}", offset, error);
}

TEST_CASE("the manual's labels show what it says") {
  const int health = 7;
  const int max_health = 10;
  Label label;
  label.SetText("Ready");
  label.SetFormat<"HP {}/{}">(health, max_health);
  if (label.IsDirty()) {
    Layout(label.View());
    label.MarkClean();
  }
  CHECK(g_shown == "HP 7/10");

  const SharedText first = label.Text();   // one heap allocation, unless the text is empty
  const SharedText second = label.Text();  // none, until the text changes
  CHECK(first.data() == second.data());

  label.SetFormat<"{} gold, {} m, {} left">(Grouped(1234567), Fixed(-0.001, 2), ClockTime(3725));
  assert(label == "1,234,567 gold, 0.00 m, 1:02:05 left");

  const char* translated = "{name} has {0";
  const char* player = "Ada";
  const int coins = 3;
  const PatternResult result = label.SetPattern(translated, coins, Arg("name", player));
  if (!result.ok) Log(result.error, result.error_offset);
  CHECK(g_shown.starts_with("11: a '{' is not closed"));
  assert(!ValidatePattern("{nmae} has {0}", 0, Arg("name", "")).ok);

  TextBuilder line;
  line.Append("Buy ").AppendFormat<"{} x {}">(3, "potion");
  line.AppendPattern(" ({0})", 45);
  label.SetText(line);  // compared once
  Button(Format<"Sell ({})">(20).CStr());
  CHECK(label == "Buy 3 x potion (45)");
  CHECK(g_shown == "Sell (20)");
}

TEST_CASE("the manual's splitter gives two lines") {
  std::vector<std::string> chat;
  LineSplitter lines(200);  // a longer line comes in parts
  const auto add = [&](std::string_view line) { chat.emplace_back(line); };
  lines.Feed("hello\r", add);
  lines.Feed("\nworld", add);
  lines.Finish(add);
  CHECK(chat == std::vector<std::string>{"hello", "world"});
}

}  // namespace
}  // namespace stillframe::test
