#include "text_pipeline/pipeline.h"

#include <stillframe/text/line_splitter.h>

#include <cmath>
#include <utility>

namespace text_pipeline {

void Row::Reserve(std::size_t bytes) {
  label.Reserve(bytes);
  line_.glyphs.reserve(bytes);
  quads.reserve(bytes);
  next_quads_.reserve(bytes);
}

Pipeline::Pipeline(stillframe::WorkerPool& workers, GlyphCallback on_glyph, const FontSet& fonts,
                   std::uint16_t atlas_side)
    : workers_(workers),
      on_glyph_(std::move(on_glyph)),
      shapers_(workers, [fonts] { return Shaper(fonts); }),
      atlas_(fonts, atlas_side) {}

void Pipeline::WarmUp(std::span<const Row> rows, std::string_view also) {
  dirty_.reserve(rows.size());
  const auto shape_each_line = [&](auto use) {
    ShapedLine line;
    const auto shape = [&](std::string_view text) {
      shapers_.Get().Shape(text, line);
      use(line);
    };
    stillframe::LineSplitter lines;
    lines.Feed(also, shape);
    lines.Finish(shape);
  };
  workers_.OnEachThread([&] {
    shape_each_line([](const ShapedLine&) {});
    Shaper& shaper = shapers_.Get();
    ShapedLine line;
    for (const Row& row : rows) {
      shaper.Reserve(row.label.capacity());
      shaper.Shape(row.label.View(), line);
    }
  });
  shape_each_line([&](const ShapedLine& line) {
    for (const Glyph& glyph : line.glyphs) atlas_.Add(glyph);
  });
}

UpdateReport Pipeline::Update(std::span<Row> rows) {
  dirty_.clear();
  for (Row& row : rows) {
    if (!row.label.IsDirty()) continue;
    // Here and not on a worker, so that warming up doesn't depend on which thread gets the row.
    row.Reserve(row.label.size());
    dirty_.push_back(&row);
  }
  const std::size_t collected = dirty_.size();

  const stillframe::PassReport shaped = workers_.ForEach(
      dirty_, [](const Row* row) { return row->label.size(); },
      [&](Row* row) { shapers_.Get().Shape(row->label.View(), row->line_); });
  DropFailed(shaped);

  for (const Row* row : dirty_) {
    for (const Glyph& glyph : row->line_.glyphs) atlas_.Add(glyph);
  }

  DropFailed(workers_.ForEach(
      dirty_, [](const Row* row) { return row->line_.glyphs.size(); },
      [&](Row* row) { return BuildQuads(static_cast<std::size_t>(row - rows.data()), *row); }));

  for (Row* row : dirty_) {
    row->quads.swap(row->next_quads_);
    row->width = row->line_.width;
    row->right_to_left = row->line_.right_to_left;
    row->label.MarkClean();
  }
  return {.updated = dirty_.size(), .failed = collected - dirty_.size(), .shaping = shaped.reason};
}

bool Pipeline::BuildQuads(std::size_t index, Row& row) const {
  const float texel = 1 / static_cast<float>(atlas_.Side());
  row.next_quads_.clear();
  for (const Glyph& glyph : row.line_.glyphs) {
    const GlyphAtlas::Entry& entry = atlas_.Find(glyph);
    if (entry.state != GlyphAtlas::Entry::kReady) return false;
    if (entry.width == 0) continue;
    // On whole pixels, where the glyph is as sharp as it was rasterized.
    const float x = std::round(glyph.x) + entry.left;
    const float y = std::round(glyph.y) + entry.top;
    const float u = entry.x;
    const float v = entry.y;
    Quad quad = {x,         y,         x + entry.width,           y + entry.height,
                 u * texel, v * texel, (u + entry.width) * texel, (v + entry.height) * texel,
                 0xFFFFFFFF};
    if (on_glyph_) on_glyph_(index, glyph, quad);
    row.next_quads_.push_back(quad);
  }
  return true;
}

void Pipeline::DropFailed(const stillframe::PassReport& pass) {
  for (const stillframe::ItemFailure& failure : pass.failures) dirty_[failure.index] = nullptr;
  std::erase(dirty_, nullptr);
}

}  // namespace text_pipeline
