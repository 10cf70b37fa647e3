// Finds templates in the luma of frames.
//
// FFT correlation and window sums give each position the method's value. The best peaks are scored again in
// integers, which settles their order, and refined to a fraction of a pixel.
#pragma once

#include <memory>
#include <vector>

#include "cuda/filters/match/method.hpp"
#include "cuda/filters/match/pattern.hpp"

namespace cudafft {

inline constexpr int kMaxMatches = 1024;

// What may change from frame to frame at no cost.
struct MatchSettings {
  double threshold = 0.7;
  int max_matches = 1;    // for each template
  int min_distance = -1;  // -1: half the template's size
  bool subpixel = true;
};

struct Match {
  Rect box;          // the whole position, and the template's size
  Point position;    // refined
  double score = 0;  // the zero-mean normalised correlation at `box`
  double merit = 0;  // the method's value there, negated where less is better
  int template_index = 0;
};

struct MatchResult {
  Match best;  // whatever the threshold
  std::vector<Match> matches;
};

class Matcher {
 public:
  // Plans for search regions of up to `width` by `height`. Throws for a template that is larger, or flat.
  Matcher(Device& device, const Layout& layout, int width, int height,
          const std::vector<TemplatePicture>& templates, MatchMethod method);
  ~Matcher();

  // Queues the search of a region inside the frame. Throws if a template is larger.
  void run(const Frame& frame, const MatchSettings& settings, const Rect& region);
  void run(const Frame& frame, const MatchSettings& settings) {
    run(frame, settings, {0, 0, frame.layout.width, frame.layout.height});
  }
  // Waits for the last search. Matches are ordered by merit, then y, x and template.
  MatchResult result() const;

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace cudafft
