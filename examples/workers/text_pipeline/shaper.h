// Turns one line of UTF-8 into positioned glyphs, with HarfBuzz.
//
// The line is cut into runs of one script and direction, each shaped with its script's font. The
// runs are ordered by the core of Unicode's bidirectional algorithm: the first letter sets the
// line's direction, and numbers read left to right. Directional controls and bracket pairs are not
// interpreted.
#pragma once

#include <stillframe/pool/pool_allocator.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "text_pipeline/glyph.h"

struct hb_buffer_t;
struct hb_font_t;

namespace text_pipeline {

struct ShapedLine {
  stillframe::PooledVector<Glyph> glyphs;  ///< From left to right.
  float width = 0;
  bool right_to_left = false;
};

/// One thread's buffer and font cache. It allocates only for a longer line or a new script.
class Shaper {
 public:
  explicit Shaper(const FontSet& fonts);

  /// Throws std::runtime_error if a font can't be read.
  void Shape(std::string_view text, ShapedLine& line);

  /// Makes room for any line of up to `bytes` bytes.
  void Reserve(std::size_t bytes);

 private:
  enum class Kind : std::uint8_t { kNeutral, kLeft, kRight, kNumber };

  /// A letter at first, and a run of them once they are joined.
  struct Run {
    std::uint32_t begin, end;
    std::uint32_t script;
    Kind kind;
    std::uint8_t level;  // odd reads right to left
  };

  struct Destroy {
    void operator()(hb_buffer_t* buffer) const;
    void operator()(hb_font_t* font) const;
  };

  void Load(std::string_view text, std::uint32_t begin, std::uint32_t end);
  void Classify(std::string_view text);
  bool ResolveLevels();
  void JoinAndReorder();
  void ShapeRun(std::string_view text, const Run& run, ShapedLine& line);
  hb_font_t* Open(Font font);

  FontSet font_set_;
  std::unique_ptr<hb_buffer_t, Destroy> buffer_;
  std::array<std::unique_ptr<hb_font_t, Destroy>, kFontCount> fonts_;
  std::vector<Run> runs_;
};

}  // namespace text_pipeline
