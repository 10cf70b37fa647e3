#include "cuda/filters/scale/scale.hpp"

#include <optional>

#include "cuda/image/paint.hpp"
#include "cuda/passes/line/resampler.hpp"

namespace cudafft {
namespace {

// The frames' outer edges coincide: output x shows input (x + 0.5) * in / out - 0.5.
LineMap stretch(int in_size, const Siting& in, int out_size, const Siting& out) {
  const double ratio = static_cast<double>(in_size) / out_size;
  return {ratio, 0, in.from_frame((out.to_frame(0) + 0.5) * ratio - 0.5)};
}

// The order that keeps the picture between the passes small. Where that is even, the column pass, whose
// pixels are scattered in memory, takes the smaller frame, unless the GPU has room for the larger in one
// wave.
bool columns_go_first(const Device& device, const Layout& in, const Layout& out) {
  constexpr int kColumnsPerProcessor = 16;
  const double after_columns = static_cast<double>(in.width) * out.height;
  const double after_rows = static_cast<double>(out.width) * in.height;
  if (greater(after_columns, after_rows) > 1.2 * lesser(after_columns, after_rows))
    return after_columns < after_rows;
  const bool has_room = device.is_gpu() && in.count == 1 &&
                        greater(in.width, out.width) <= kColumnsPerProcessor * device.processors;
  return (out.height > in.height) != has_room;
}

Lines turned(const Lines& rows, bool to_columns) { return to_columns ? rows.transposed() : rows; }

}  // namespace

class Scale::Plan {
 public:
  Plan(Device& device, const Layout& in, const Layout& out, const Rect& picture)
      : in_(in),
        out_(out.cropped(picture)),
        picture_(picture),
        columns_first_(columns_go_first(device, in_, out_)),
        resampler_(device, out_) {
    for (int i = 0; i < in.pictured(); ++i) {
      scratch_.emplace_back(device, Lines::scratch_size(between(i).width, between(i).height));
    }
  }

  void configure(const ScaleSettings& settings) {
    if (settings == settings_) return;
    settings_.reset();
    for (int i = 0; i < in_.pictured(); ++i) {
      const ComponentLayout& from = in_.components[i];
      const ComponentLayout& to = out_.components[i];
      const auto pass = [&](const Lines& source, const Lines& sink, bool columns) {
        const LineMap map = columns ? stretch(in_.height, from.y, out_.height, to.y)
                                    : stretch(in_.width, from.x, out_.width, to.x);
        return plan_resize(turned(source, columns), turned(sink, columns), map,
                           {lesser(1.0, 1 / map.step), settings.rolloff}, settings.edge);
      };
      const Lines scratch = Lines::rows(scratch_[i].data(), between(i).width, between(i).height);
      resampler_.set_route(i, {pass(Lines::rows(from), scratch, columns_first_),
                               pass(scratch, Lines::rows(to), !columns_first_)});
    }
    settings_ = settings;
  }

  void run(const Frame& in, const Frame& out) {
    paint_borders(out);
    const Frame picture = out.cropped(picture_);
    for (int i = 0; i < in_.pictured(); ++i) {
      resampler_.bind(i, turned(Lines::rows(in.component(i)), columns_first_),
                      turned(Lines::rows(picture.component(i)), !columns_first_));
    }
    resampler_.run(in);
    if (!in_.has_alpha()) carry_fourth_component(resampler_.device(), in, picture);
  }

 private:
  Rect between(int i) const {
    return {0, 0, (columns_first_ ? in_ : out_).components[i].width,
            (columns_first_ ? out_ : in_).components[i].height};
  }

  void paint_borders(const Frame& out) const {
    const int width = out.layout.width;
    const int right = picture_.x + picture_.width;
    const int bottom = picture_.y + picture_.height;
    for (const Rect& border :
         {Rect{0, 0, width, picture_.y}, Rect{0, bottom, width, out.layout.height - bottom},
          Rect{0, picture_.y, picture_.x, picture_.height},
          Rect{right, picture_.y, width - right, picture_.height}}) {
      if (border.width == 0 || border.height == 0) continue;
      const Frame part = out.cropped(border);
      Painter painter;
      for (int i = 0; i < out.layout.count; ++i) painter.fill(part.component(i), out.layout.black(i));
      painter.launch(resampler_.device());
    }
  }

  Layout in_;
  Layout out_;  // of the picture, without the borders
  Rect picture_;
  bool columns_first_;
  Resampler resampler_;
  std::vector<Buffer<float>> scratch_;
  std::optional<ScaleSettings> settings_;
};

Scale::Scale(Device& device, const Layout& in, const Layout& out, const Rect& picture,
             const ScaleSettings& settings)
    : plan_(std::make_unique<Plan>(device, in, out, picture)) {
  plan_->configure(settings);
}

Scale::~Scale() = default;

void Scale::run(const Frame& in, const Frame& out, const ScaleSettings& settings) {
  plan_->configure(settings);
  plan_->run(in, out);
}

}  // namespace cudafft
