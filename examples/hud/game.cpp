#include "game.h"

#include <stillframe/alloc_tracker.h>

#include <cmath>

namespace hud {
namespace {

using stillframe::AllocZone;
using stillframe::Arg;
using stillframe::Grouped;

constexpr std::size_t kRowBytes = 128;
constexpr int kSecondsPerLanguage = 3;
constexpr std::size_t kFramesPerPrice = 12;

/// Wanders between 0 and 1, on a path of its own for each seed.
double Wander(std::size_t seed, double time) {
  const auto phase = static_cast<double>(seed * seed % 97);
  return 0.55 + 0.3 * std::sin(time * (0.2 + phase / 150) + phase) + 0.12 * std::sin(time + phase);
}

}  // namespace

Game::Game(const stillframe::WorkerOptions& workers)
    : workers_(workers),
      pipeline_(workers_, [this](std::size_t row, const text_pipeline::Glyph& glyph,
                                 text_pipeline::Quad& quad) { Tint(row, glyph, quad); }),
      chat_(bus_.Subscribe<ChatPiece>([this](const ChatPiece& piece) { Receive(piece); })) {
  WarmUp();
}

void Game::WarmUp() {
  for (text_pipeline::Row& row : rows_) row.Reserve(kRowBytes);
  splitter_.Reserve(kRowBytes);
  SetPrices();

  stillframe::TextBuilder later;
  later.Append("0123456789,\n").Append(kChat);
  for (std::size_t language = 0; language < kObjective.size(); ++language) {
    SetObjective(static_cast<double>(language * kSecondsPerLanguage));
    later.Append('\n').Append(rows_[kObjectiveRow].label);
  }
  pipeline_.WarmUp(rows_, later.View());
}

void Game::Update(double seconds) {
  ++frame_;
  {
    const AllocZone zone("labels");
    SetParty(seconds);
    timer_.SetFormat<"{}">(stillframe::ClockTime(seconds));
    SetObjective(seconds);
    SetPrices();
  }
  {
    const AllocZone zone("chat");
    if (frame_ % 4 == 0) server_.RequestPiece();
    bus_.Dispatch();
  }
  const AllocZone zone("shaping");
  shaping_ = pipeline_.Update(rows_);
}

void Game::SetParty(double seconds) {
  std::size_t seed = 0;
  for (HeroStats& stats : party_) {
    const auto next = [&](Number& number, double most) {
      const double level = Wander(++seed, seconds);
      number.level = static_cast<float>(level);
      return level * most;
    };
    auto& [health, mana, damage, range, gold] = stats;
    health.label.SetFormat<"{}">(std::lround(next(health, 900)));
    mana.label.SetFormat<"{}%">(std::lround(next(mana, 100)));
    damage.label.SetFormat<"{:.1f}">(next(damage, 120));
    range.label.SetFormat<"{} m">(std::lround(next(range, 80)));
    gold.label.SetFormat<"{}">(Grouped(std::lround(next(gold, 9000))));
  }
}

void Game::SetObjective(double seconds) {
  const auto whole = static_cast<std::size_t>(seconds);
  const char* const translated = kObjective[whole / kSecondsPerLanguage % kObjective.size()];
  rows_[kObjectiveRow].label.SetPattern(translated, Arg("wave", 1 + whole / 45),
                                        Arg("enemies", 45 - whole % 45));
}

void Game::SetPrices() {
  for (std::size_t row = 0; row < kShopRows; ++row) {
    // The rows take turns, so each frame has a share of them to shape.
    const std::size_t turn = (frame_ + row) / kFramesPerPrice;
    const double level = Wander(row, static_cast<double>(turn) / 40);
    const auto base = static_cast<double>(2000 + row * 7919 % 14000);
    rows_[row].label.SetPattern(kOffers[row % kOffers.size()], Grouped(std::lround(base * level)));
  }
}

void Game::Receive(const ChatPiece& piece) {
  splitter_.Feed({piece.bytes.data(), piece.size}, [&](std::string_view line) {
    rows_[kShopRows + chat_lines_++ % kChatRows].label.SetText(line);
  });
}

// Runs on the workers.
void Game::Tint(std::size_t row, const text_pipeline::Glyph& glyph,
                text_pipeline::Quad& quad) const {
  constexpr std::uint32_t kPlain = 0xFFF0E6E0, kGold = 0xFF5AC8F5, kSpeaker = 0xFFFFBE78;
  const std::string_view text = rows_[row].label.View();
  const char letter = text[glyph.byte];
  if (row >= kShopRows && row < kObjectiveRow) {
    quad.color = glyph.byte <= text.find(':') ? kSpeaker : kPlain;
  } else {
    quad.color = (letter >= '0' && letter <= '9') || letter == ',' ? kGold : kPlain;
  }
}

}  // namespace hud
