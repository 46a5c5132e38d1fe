// Labels of varied English text, and two things to do with them. Neither is inlined: copies of one
// small loop differ by a tenth with their alignment, which would drown what is being compared.
#pragma once

#include <hb.h>
#include <stillframe/config.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace stillframe::bench {

struct Text {
  std::string chars;
  std::uint64_t result = 0;
};

inline std::vector<Text> MakeTexts(const std::vector<std::size_t>& lengths) {
  constexpr std::array kWords = {"Sword ", "of ",    "the ",   "first ",  "valley, ", "office ",
                                 "+15 ",   "armor ", "gold. ", "Travel ", "swiftly ", "to "};
  std::mt19937 random(1);
  std::vector<Text> texts(lengths.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    while (texts[i].chars.size() < lengths[i]) texts[i].chars += kWords[random() % kWords.size()];
    texts[i].chars.resize(lengths[i]);
  }
  return texts;
}

/// Every contender gets the same per-thread buffer and font, so that only the scheduling differs.
struct Shape {
  struct Scratch {
    ~Scratch() {
      hb_buffer_destroy(buffer);
      hb_font_destroy(font);
      hb_face_destroy(face);
    }
    hb_buffer_t* buffer = hb_buffer_create();
    // Threads that share a face contend for the reference count of its shape plan.
    hb_face_t* face = hb_face_create(File(), 0);
    hb_font_t* font = hb_font_create(face);
  };

  static hb_blob_t* File() {
    static hb_blob_t* const file = hb_blob_create_from_file(LATIN_FONT);
    return file;
  }

  STILLFRAME_NOINLINE void operator()(Text& text) const {
    thread_local const Scratch scratch;
    hb_buffer_clear_contents(scratch.buffer);
    hb_buffer_add_utf8(scratch.buffer, text.chars.data(), static_cast<int>(text.chars.size()), 0,
                       -1);
    hb_buffer_guess_segment_properties(scratch.buffer);
    hb_shape(scratch.font, scratch.buffer, nullptr, 0);
    unsigned count = 0;
    const hb_glyph_position_t* glyphs = hb_buffer_get_glyph_positions(scratch.buffer, &count);
    std::uint64_t width = 0;
    for (unsigned i = 0; i < count; ++i) width += static_cast<std::uint64_t>(glyphs[i].x_advance);
    text.result = width;
  }
};

/// FNV-1a: a few nanoseconds, so that the scheduler's own time shows.
struct Hash {
  STILLFRAME_NOINLINE void operator()(Text& text) const {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char c : text.chars) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    text.result = hash;
  }
};

inline constexpr auto kLength = [](const Text& text) { return text.chars.size(); };

}  // namespace stillframe::bench
