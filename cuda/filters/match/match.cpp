#include "cuda/filters/match/match.hpp"

#include <algorithm>
#include <tuple>

#include "cuda/filters/match/luma.hpp"
#include "cuda/filters/match/merit_maps.hpp"
#include "cuda/filters/match/rescore.hpp"
#include "cuda/runtime/error.hpp"
#include "cuda/runtime/launch.hpp"

namespace cudafft {
namespace {

void refuse_larger(const auto& picture, const Layout& frame, int width, int height) {
  if (picture.width <= width && picture.height <= height) return;
  throw Error(Error::Kind::settings, picture.name, " is ", picture.width, "x", picture.height,
              ", larger than the ",
              width == frame.width && height == frame.height ? "frame" : "search-region", ", which is ",
              width, "x", height);
}

std::vector<Pattern> checked_patterns(const Layout& layout, int width, int height,
                                      const std::vector<TemplatePicture>& templates, MatchMethod method) {
  std::vector<Pattern> patterns;
  patterns.reserve(templates.size());
  for (const TemplatePicture& picture : templates) {
    refuse_larger(picture, layout, width, height);
    const bool may_be_flat = method == MatchMethod::sqdiff || method == MatchMethod::ccorr;
    if (patterns.emplace_back(picture, layout).sums.is_flat() && !may_be_flat) {
      throw Error(Error::Kind::settings, picture.name, " is flat: its luma has no pattern to match");
    }
  }
  return patterns;
}

// What one template needs after its map is made.
struct Search {
  Search(Device& device, const Pattern& pattern, int map_rows)
      : name(pattern.name),
        width(pattern.width),
        height(pattern.height),
        sums(pattern.sums),
        pedestal(static_cast<float>(std::round(pattern.mean()))),
        codes(device),
        probes(device),
        candidates(device),
        measurements(device),
        counts(device, 1),
        stale_rows(device, map_rows),
        verdicts(device),
        match_count(device, 1) {
    counts.zero();
    constexpr int kRun = MeasureKernel::kRun;
    const int across = divide_up(width, kRun);
    std::vector<MeasureKernel::CodeRun> runs(static_cast<size_t>(across) * height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < across * kRun; ++x) {
        runs[y * across + x / kRun].codes[x % kRun] = x < width ? pattern.at(x, y) : Pattern::kMasked;
      }
    }
    codes.upload(runs);
    if (const std::vector<ProbeRun> made = make_probes(pattern); !made.empty()) probes.upload(made);
  }

  void reserve(int wanted) {
    candidates.reserve(CandidateList{nullptr, nullptr, wanted}.capacity());
    measurements.reserve(candidates.size());
    verdicts.reserve(1 + wanted);
  }

  Spacing spacing(int min_distance) const {
    // Equal neighbours are one peak at any setting.
    const auto along = [&](int size) {
      return std::clamp(min_distance < 0 ? divide_up(size, 2) : min_distance, 2, kMaxFrameSide);
    };
    return {along(width), along(height)};
  }

  Shortlist shortlist(int peaks, int left, int top, bool subpixel) const {
    const int slices = divide_up(static_cast<int>(codes.size()), MeasureKernel::kMaxThreads);
    return {{candidates.data(), counts.data(), peaks},
            measurements.data(),
            left,
            top,
            width,
            height,
            std::min(slices, Measurement::kMaxSlices),
            subpixel ? static_cast<int>(probes.size()) : 0};
  }

  std::string name;
  int width;
  int height;
  PatternSums sums;
  float pedestal;
  Buffer<MeasureKernel::CodeRun> codes;
  Buffer<ProbeRun> probes;
  Buffer<Candidate> candidates;
  Buffer<Measurement> measurements;
  Buffer<CandidateList::Counts> counts;
  Buffer<int> stale_rows;
  PinnedBuffer<Verdict> verdicts;
  PinnedBuffer<int> match_count;
};

bool ranks_before(const Match& a, const Match& b) {
  return std::tuple(-a.merit, a.box.y, a.box.x, a.template_index) <
         std::tuple(-b.merit, b.box.y, b.box.x, b.template_index);
}

}  // namespace

class Matcher::Plan {
 public:
  Plan(Device& device, const Layout& layout, int width, int height, const std::vector<Pattern>& patterns,
       MatchMethod method)
      : device_(device),
        method_(method),
        frame_{0, 0, layout.width, layout.height},
        maps_(device, width, height, layout.level(0), patterns, method),
        luma_(device) {
    searches_.reserve(patterns.size());
    for (size_t i = 0; i < patterns.size(); ++i)
      searches_.emplace_back(device, patterns[i], maps_.map(i).rows);
  }

  void run(const Frame& frame, const MatchSettings& settings, const Rect& region) {
    for (const Search& search : searches_) refuse_larger(search, frame.layout, region.width, region.height);
    // Refinement reads a little beyond the region.
    constexpr int kMargin = kShifts / 2;
    seen_.x = std::max(region.x - kMargin, 0);
    seen_.y = std::max(region.y - kMargin, 0);
    seen_.width = std::min(region.x + region.width + kMargin, frame_.width) - seen_.x;
    seen_.height = std::min(region.y + region.height + kMargin, frame_.height) - seen_.y;
    region_ = {region.x - seen_.x, region.y - seen_.y, region.width, region.height};
    const Component luma = luma_of(device_, frame, seen_, luma_);
    Component searched = luma;
    searched.data = luma.address(region_.x, region_.y);
    searched.width = region_.width;
    searched.height = region_.height;
    maps_.run(searched, settings.threshold);
    constexpr size_t kTogether = Batch<RankKernel>::kCapacity;
    for (size_t first = 0; first < searches_.size(); first += kTogether) {
      find_matches(luma, settings, first, std::min(first + kTogether, searches_.size()));
    }
  }

  MatchResult result() const {
    device_.synchronize();
    MatchResult result;
    for (int index = 0; const Search& search : searches_) {
      for (int i = 0; i <= *search.match_count.data(); ++i) {
        const Verdict& verdict = search.verdicts.data()[i];
        const Rect box{seen_.x + verdict.x, seen_.y + verdict.y, search.width, search.height};
        const Point position{refined(box.x, verdict.shift.x, frame_.width - box.width),
                             refined(box.y, verdict.shift.y, frame_.height - box.height)};
        const Match match{box, position, verdict.score, verdict.merit, index};
        if (i > 0) {
          result.matches.push_back(match);
        } else if (index == 0 || ranks_before(match, result.best)) {
          result.best = match;
        }
      }
      ++index;
    }
    std::ranges::sort(result.matches, ranks_before);
    return result;
  }

 private:
  static double refined(int whole, int shift, int last) {
    return std::clamp((whole * Shift::kPerPixel + shift) / double{Shift::kPerPixel}, 0.0, 1.0 * last);
  }

  void find_matches(const Component& luma, const MatchSettings& settings, size_t first, size_t end) {
    const int wanted = std::clamp(settings.max_matches, 1, kMaxMatches);
    // Where the score ranks, the best position is the best peak.
    const int peaks = wanted == 1 && method_ == MatchMethod::ccoeff_normed ? 0 : wanted;
    Batch<MarkPeaksKernel> mark;
    Batch<SelectPeaksKernel> select;
    Batch<MeasureKernel> measure;
    Batch<RankKernel> rank;
    for (size_t i = first; i < end; ++i) {
      Search& search = searches_[i];
      search.reserve(wanted);
      const PeakMap& map = maps_.map(i);
      const Spacing spacing = search.spacing(settings.min_distance);
      const Shortlist list = search.shortlist(peaks, region_.x, region_.y, settings.subpixel);

      const MarkPeaksKernel marker{map, list, maps_.least_eligible(i, settings.threshold)};
      mark.add({peaks > 0 ? map.rows : 0, marker.kMaxThreads, marker.shared_bytes()}, marker);
      select.add({1, SelectPeaksKernel::kMaxThreads, sizeof(SelectPeaksKernel::Counts)},
                 {map, spacing, list, search.stale_rows.data()});
      MeasureKernel measurer{luma, list, search.codes.data(), search.probes.data(), search.pedestal, 0};
      measurer.blocks = std::min((wanted + 3) * measurer.tasks_per_candidate(), 4 * device_.processors);
      measure.add({measurer.blocks, measurer.kMaxThreads}, measurer);
      const RankKernel ranker{list,
                              search.sums,
                              method_,
                              settings.threshold,
                              spacing,
                              wanted,
                              search.verdicts.data(),
                              search.match_count.data()};
      rank.add({1, ranker.kMaxThreads, ranker.shared_bytes()}, ranker);
    }
    launch(device_, mark.grid, mark);
    launch(device_, select.grid, select);
    launch(device_, measure.grid, measure);
    launch(device_, rank.grid, rank);
  }

  Device& device_;
  MatchMethod method_;
  Rect frame_;
  Rect seen_;    // the part of the frame that kernels see
  Rect region_;  // within that
  MeritMaps maps_;
  Buffer<uint8_t> luma_;
  std::vector<Search> searches_;
};

Matcher::Matcher(Device& device, const Layout& layout, int width, int height,
                 const std::vector<TemplatePicture>& templates, MatchMethod method)
    : plan_(std::make_unique<Plan>(device, layout, width, height,
                                   checked_patterns(layout, width, height, templates, method), method)) {}

Matcher::~Matcher() = default;

void Matcher::run(const Frame& frame, const MatchSettings& settings, const Rect& region) {
  plan_->run(frame, settings, region);
}

MatchResult Matcher::result() const { return plan_->result(); }

}  // namespace cudafft
