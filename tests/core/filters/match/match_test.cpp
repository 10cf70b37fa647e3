#include "cuda/filters/match/match.hpp"

#include <algorithm>
#include <random>

#include "cuda/filters/match/boxes.hpp"
#include "cuda/filters/match/direct/direct_scores.hpp"
#include "cuda/filters/match/merit_maps.hpp"
#include "cuda/filters/match/outline.hpp"
#include "cuda/runtime/error.hpp"
#include "tests/core/filters/match/templates.hpp"

namespace cudafft::test {
namespace {

using enum MatchMethod;
constexpr MatchMethod kOpenCvMethods[] = {sqdiff, sqdiff_normed, ccorr, ccorr_normed, ccoeff, ccoeff_normed};
constexpr MatchMethod kMethods[] = {sqdiff, sqdiff_normed, ccorr, ccorr_normed, ccoeff, ccoeff_normed, phase};

using Positions = std::vector<std::pair<int, int>>;

MatchResult search(Device& device, const Picture& scene, const std::vector<TemplatePicture>& templates,
                   MatchMethod method = ccoeff_normed, const MatchSettings& settings = {},
                   bool wide = false) {
  const TestFrame frame = grey_frame(device, scene, wide);
  Matcher matcher(device, frame.layout(), scene.width, scene.height, templates, method);
  matcher.run(frame.frame, settings);
  return matcher.result();
}

Positions positions(const MatchResult& result) {
  Positions all;
  for (const Match& match : result.matches) all.emplace_back(match.box.x, match.box.y);
  return all;
}

Picture download(Device& device, const float* values, int columns, int rows, int pitch) {
  std::vector<float> copy(static_cast<size_t>(columns) * rows);
  const size_t bytes = columns * sizeof(float);
  device.copy_rows(copy.data(), bytes, values, pitch * sizeof(float), bytes, rows);
  device.synchronize();
  return {columns, rows, [&](int x, int y) { return copy[y * columns + x]; }};
}

void check_merits(Device& device, const Picture& scene, const TemplatePicture& pattern, MatchMethod method,
                  const Picture& expected, const Mask& counted = {}) {
  const TestFrame frame = grey_frame(device, scene);
  MeritMaps maps(device, scene.width, scene.height, 1, {Pattern(pattern, frame.layout())}, method);
  maps.run(frame.frame.component(0), -1);
  const PeakMap& map = maps.map(0);
  const Picture merits = download(device, map.values, map.columns, map.rows, map.pitch);
  const float best = static_cast<float>(std::ranges::max(expected.values));
  CHECK(max_difference(merits, expected, counted) < best - map.least_equal(best));
  CHECK(std::isfinite(max_difference(merits, expected)));
}

// Whether the pattern fits well at a place near (x, y) that crosses the scene's edge, and better than at (x,
// y), over the samples that both places show.
bool is_near_miss(const Picture& scene, const Picture& pattern, const Mask& mask, int x, int y, int reach) {
  const Rect inside{0, 0, scene.width, scene.height};
  for (int top = y - reach + 1; top < y + reach; ++top) {
    for (int left = x - reach + 1; left < x + reach; ++left) {
      const Rect box{left, top, pattern.width, pattern.height};
      if (intersection(box, inside) == box) continue;
      const Mask shown = [&](int i, int j) {
        return (!mask || mask(i, j)) && intersection({left + i, top + j, 1, 1}, inside).width > 0;
      };
      const double rival = match_value(ccoeff_normed, scene, pattern, left, top, shown);
      if (rival > std::max(0.5, match_value(ccoeff_normed, scene, pattern, x, y, shown))) return true;
    }
  }
  return false;
}

// Eligible local maxima, best first, each suppressing those near it, even if it is not reported.
Positions greedy_peaks(const Picture& merits, const Picture& scores, const MatchSettings& settings,
                       const Mask& is_reported = {}) {
  Positions peaks;
  for (int y = 0; y < merits.height; ++y) {
    for (int x = 0; x < merits.width; ++x) {
      bool is_peak = scores(x, y) >= settings.threshold;
      for (int i = 0; i < 9; ++i) is_peak &= merits(x, y) >= merits.mirrored(x + i % 3 - 1, y + i / 3 - 1);
      if (is_peak) peaks.emplace_back(x, y);
    }
  }
  std::ranges::stable_sort(peaks, {}, [&](auto at) { return -merits(at.first, at.second); });
  Positions kept;
  for (const auto& peak : peaks) {
    const auto is_near = [&](auto other) {
      return std::max(std::abs(other.first - peak.first), std::abs(other.second - peak.second)) <
             settings.min_distance;
    };
    if (std::ranges::none_of(kept, is_near)) kept.push_back(peak);
  }
  if (is_reported)
    std::erase_if(kept, [&](const auto& peak) { return !is_reported(peak.first, peak.second); });
  kept.resize(std::min<size_t>(kept.size(), settings.max_matches));
  return kept;
}

double subpixel_error(Device& device, int side, double noise) {
  std::mt19937 random(side);
  std::uniform_real_distribution<double> fraction(-0.5, 0.5);
  std::normal_distribution<double> normal;
  constexpr int kTrials = 12;
  double squares = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Waves scene(trial);
    const Point at{9 + fraction(random), 7 + fraction(random)};
    Picture frame = scene.view(side + 20, side + 20, -at.x, -at.y);
    for (double& value : frame.values) value = 0.9 * value + 10 + noise * normal(random);
    const MatchResult result = search(device, frame, {as_template(scene.view(side, side))});
    REQUIRE(result.matches.size() == 1);
    squares +=
        std::pow(std::hypot(result.matches[0].position.x - at.x, result.matches[0].position.y - at.y), 2);
  }
  return std::sqrt(squares / kTrials);
}

}  // namespace

DEVICE_TEST("match: window sums are exact, in tiles of every shape") {
  struct Case {
    int width, height, window_width, window_height;
  };
  for (const Case& c : {Case{2, 2, 2, 2},
                        {700, 45, 9, 17},
                        {60, 90, 33, 49},
                        {1101, 30, 6, 3},
                        {131, 70, 64, 35},
                        {23, 208, 5, 150},
                        {2300, 4, 1700, 2},
                        {513, 513, 511, 512},
                        {601, 601, 600, 600}}) {
    for (const bool wide : {false, true}) {
      CAPTURE(c.width);
      CAPTURE(wide);
      const Picture codes = rounded(random_picture(c.width, c.height, 2, 1), 1, wide ? 65533 : 253);
      const TestFrame frame = grey_frame(device, codes, wide);
      const int columns = c.width - c.window_width + 1;
      const int rows = c.height - c.window_height + 1;
      const int pitch = round_up(columns, 4);
      const Buffer<float> spread(device, pitch * rows);
      const Buffer<float> mean(device, pitch * rows);
      const Component luma = frame.frame.component(0);
      const WindowSummer summer(device, luma.width, luma.height, c.window_height);
      summer.begin(luma);
      device.synchronize();
      summer.sum(luma, c.window_width, c.window_height, {spread.data(), mean.data(), pitch});
      const Picture spreads(columns, rows, [&](int x, int y) {
        const Picture window = cut(codes, {x, y, c.window_width, c.window_height});
        return match_value(ccoeff, window, window, 0, 0);
      });
      const int count = c.window_width * c.window_height;
      const Picture means = merit_map(ccorr, codes, Picture(c.window_width, c.window_height, 1.0 / count));
      CHECK(max_difference(download(device, spread.data(), columns, rows, pitch), spreads) < 3e-7 * count);
      CHECK(max_difference(download(device, mean.data(), columns, rows, pitch), means) < 3e-7 * codes(0, 0));
    }
  }
}

DEVICE_TEST("match: every position's merit is within the tolerance that ties are given") {
  Picture scene = rounded(Waves(1).view(83, 52));
  paste(scene, Picture(83, 13, 0.0), 0, 39);
  const Picture pattern = cut(scene, {30, 11, 12, 11});
  for (const MatchMethod method : kOpenCvMethods) {
    for (const Mask& mask : {Mask{}, disc(12)}) {
      const Picture expected = merit_map(method, scene, pattern, mask);
      for (const bool library : {false, true}) {
        CAPTURE(static_cast<int>(method));
        CAPTURE(static_cast<bool>(mask));
        CAPTURE(library);
        device.force_library_fft = library;
        check_merits(device, scene, as_template(pattern, mask), method, expected,
                     [&](int /*x*/, int y) { return y < 36 || method == ccoeff_normed; });
      }
    }
  }
}

DEVICE_TEST("match: merits hold at each length that is compiled in") {
  const auto check = [&](int width, int height) {
    CAPTURE(width);
    CAPTURE(height);
    const Picture scene = random_picture(width, height, 255, width + height);
    const Picture pattern = cut(scene, {3, 2, 6, 5});
    for (const MatchMethod method : {ccoeff_normed, sqdiff}) {
      for (const Mask& mask : {Mask{}, disc(6)})
        check_merits(device, scene, as_template(pattern, mask), method,
                     merit_map(method, scene, pattern, mask));
    }
  };
  int lengths = 0;
  for (const int length : padded_lengths()) {
    const bool of_rows = MeritRows::CommonLengths::has(length);
    const bool of_columns = OverlapSaveProduct::CommonLengths::has(length);
    if (!of_rows && !of_columns) continue;
    ++lengths;
    CHECK(padded_length(length) == length);
    if (of_rows) check(length, 9);
    // The halves of a frame overlap by the template's height, less one.
    if (of_columns) check(20, 2 * length - 4);
  }
  CHECK(lengths == 8);
}

DEVICE_TEST("match: direct scores hold for every remainder of a template's size, frame after frame") {
  for (int i = 0; i < 9; ++i) {
    CAPTURE(i);
    const Rect part = i < 8 ? Rect{20, 1, 2 + i, 9 - i} : Rect{1, 0, 45, 20};
    const Rect region{i % 2, 0, i == 3 ? 141 : 50, i == 3 ? 41 : 21};
    // Bright and faint, where float32 sums would cancel.
    const Picture scene =
        rounded(random_picture(region.width + 1, region.height, i < 8 ? 255 : 3, i), 1, i < 8 ? 0 : 252);
    const TestFrame frame = grey_frame(device, scene);
    const Picture pattern = cut(scene, part);
    const Picture expected = merit_map(ccoeff_normed, cut(scene, region), pattern);
    DirectScores scores(device, region.width, region.height, {Pattern(as_template(pattern), frame.layout())});
    const Component luma = frame.frame.cropped(region).component(0);
    const PeakMap& map = scores.map(0);
    scores.run(luma, -1);
    CHECK(max_difference(download(device, map.values, map.columns, map.rows, map.pitch), expected) <
          map.tolerance / 2);

    // What may be skipped is neither eligible nor the best.
    scores.run(luma, 0.5);
    Picture kept = download(device, map.values, map.columns, map.rows, map.pitch);
    std::vector<float> values(kept.values.begin(), kept.values.end());
    PeakMap on_host = map;
    on_host.values = values.data();
    on_host.pitch = map.columns;
    kept = {map.columns, map.rows, [&](int x, int y) { return std::max(on_host.at(x, y), -2.F); }};
    CHECK(max_difference(kept, expected, [&](int x, int y) {
            return kept(x, y) > -2 || expected(x, y) >= 0.5;
          }) < map.tolerance / 2);

    // The best of the frame before last must not linger.
    scores.run(grey_frame(device, Picture(region.width, region.height, 9.0)).frame.component(0), 0.5);
    std::vector<Key> bests(map.rows);
    device.copy(bests.data(), map.row_best, bests.size() * sizeof(Key));
    device.synchronize();
    CHECK(value_in(std::ranges::max(bests)) == 0);
  }
}

DEVICE_TEST("match: random searches agree with the definitions") {
  std::mt19937 random(4);
  const auto between = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  for (int trial = 0; trial < 144; ++trial) {
    CAPTURE(trial);
    const MatchMethod method = kOpenCvMethods[trial % 6];
    const bool wide = trial / 6 % 2 == 1;
    const int white = wide ? 65535 : 255;
    const auto picture = [&](int least_width, int most_width, int least_height, int most_height) {
      const int width = between(least_width, most_width);
      const int height = between(least_height, most_height);
      return random_picture(width, height, white, random());
    };
    const Picture pattern = picture(3, 12, 3, 12);
    const Picture scene = picture(pattern.width, pattern.width + 70, pattern.height, pattern.height + 40);
    const Mask mask = trial / 12 % 3 == 1 ? Mask([](int x, int y) { return (x + 2 * y) % 5 != 0; }) : Mask{};
    const MatchSettings settings{0.1, between(1, 40), between(2, 9), false};
    device.force_library_fft = trial % 5 == 0;
    const MatchResult result =
        search(device, scene, {as_template(pattern, mask, white)}, method, settings, wide);

    const Picture merits = merit_map(method, scene, pattern, mask);
    const Picture scores = merit_map(ccoeff_normed, scene, pattern, mask);
    CHECK(result.best.merit == doctest::Approx(std::ranges::max(merits.values)).epsilon(1e-12));
    CHECK(result.best.merit == doctest::Approx(merits(result.best.box.x, result.best.box.y)).epsilon(1e-12));
    const Positions found = positions(result);
    const auto is_reported = [&](int x, int y) {
      return std::ranges::count(found, std::pair(x, y)) > 0 ||
             !is_near_miss(scene, pattern, mask, x, y, settings.min_distance);
    };
    CHECK(found == greedy_peaks(merits, scores, settings, is_reported));
    for (const Match& match : result.matches) {
      CHECK(std::abs(match.score - scores(match.box.x, match.box.y)) < 1e-12);
    }
  }
}

DEVICE_TEST("match: a faint patch is found in a bright 4K frame") {
  const Picture faint = random_picture(3840, 2160, 2, 1);
  const Picture patch = random_picture(32, 32, 2, 2);
  for (const bool wide : {false, true}) {
    const double pedestal = wide ? 64249 : 249;
    Picture scene = rounded(faint, 1, pedestal);
    const Picture pattern = rounded(patch, 1, pedestal);
    paste(scene, cut(pattern, {0, 0, 32, 28}), 3700, 2100);
    const MatchResult result =
        search(device, scene, {as_template(pattern, {}, wide ? 65535 : 255)}, ccoeff_normed, {0.7, 5}, wide);
    REQUIRE(positions(result) == Positions{{3700, 2100}});
    CHECK(std::abs(result.best.score - match_value(ccoeff_normed, scene, pattern, 3700, 2100)) < 1e-9);
  }
}

DEVICE_TEST("match: no row is lost where long columns go by overlap-save") {
  const Picture pattern = random_picture(8, 8, 255, 11);
  Picture scene(2048, 1400, 100.0);
  Positions expected;
  for (int y = 200; y < 200 + kMaxMatches; ++y) {
    paste(scene, pattern, y % 127 * 16, y);
    expected.emplace_back(y % 127 * 16, y);
  }
  for (const Mask& mask : {Mask{}, disc(8)}) {
    CHECK(positions(search(device, scene, {as_template(pattern, mask)}, ccoeff_normed,
                           {0.99, kMaxMatches})) == expected);
  }
}

DEVICE_TEST("match: templates from 2x2 to the frame's size") {
  const Picture scene = random_picture(256, 256, 255, 3);
  for (const Rect& box : {Rect{71, 90, 128, 128}, {0, 0, 256, 256}, {0, 200, 256, 2}, {200, 0, 2, 256}}) {
    const MatchResult result = search(device, scene, {as_template(cut(scene, box))});
    REQUIRE(result.matches.size() == 1);
    CHECK(result.matches[0].box == box);
    CHECK(result.matches[0].score == 1);
    CHECK(result.matches[0].position.x == box.x);
  }
  const Picture tiny = cut(scene, {5, 9, 2, 2});
  CHECK(search(device, scene, {as_template(tiny)}, sqdiff).best.box == Rect{5, 9, 2, 2});
  CHECK(search(device, tiny, {as_template(tiny)}).best.score == 1);
}

DEVICE_TEST("match: corners are found, and nothing wraps round") {
  const Picture pattern = rounded(Waves(2).view(16, 16));
  for (const MatchMethod method : kMethods) {
    CAPTURE(static_cast<int>(method));
    Picture scene(96, 64, 20.0);
    for (const auto& [x, y] : Positions{{0, 0}, {80, 0}, {0, 48}, {80, 48}}) paste(scene, pattern, x, y);
    paste(scene, cut(pattern, {0, 0, 8, 16}), 88, 24);
    paste(scene, cut(pattern, {8, 0, 8, 16}), 0, 24);
    paste(scene, cut(pattern, {0, 0, 16, 8}), 40, 56);
    paste(scene, cut(pattern, {0, 8, 16, 8}), 40, 0);
    Positions found = positions(search(device, scene, {as_template(pattern)}, method, {0.9, 10}));
    std::ranges::sort(found);
    CHECK(found == Positions{{0, 0}, {0, 48}, {80, 0}, {80, 48}});
  }
}

DEVICE_TEST("match: flat frames and absent objects give finite values and no match") {
  const Picture pattern = rounded(Waves(3).view(24, 24));
  Picture banded = rounded(Waves(4).view(90, 80));
  paste(banded, Picture(90, 30, 0.0), 0, 20);
  for (const MatchMethod method : kMethods) {
    for (const Mask& mask : {Mask{}, disc(24)}) {
      CAPTURE(static_cast<int>(method));
      const TemplatePicture picture = as_template(pattern, mask);
      for (const Picture& scene : {Picture(90, 80, 0.0), Picture(90, 80, 255.0), banded}) {
        const bool is_flat = scene(0, 0) == scene(0, 30) && scene(0, 0) == scene(5, 5);
        const MatchResult result = search(device, scene, {picture}, method, {is_flat ? -1 : 0.7, 3});
        CHECK(result.matches.empty());
        CHECK(std::isfinite(result.best.merit));
        if (is_flat && method != phase) CHECK(result.best.box == Rect{0, 0, 24, 24});
      }
    }
  }
}

DEVICE_TEST("match: a flat template has a result under sqdiff and ccorr alone") {
  const Picture white(70, 50, 255.0);
  const std::vector templates{as_template(Picture(20, 20, 255.0))};
  const MatchResult result = search(device, white, templates, sqdiff, {-1, 4});
  CHECK(result.best.merit == 0);
  CHECK(result.matches.empty());
  CHECK(search(device, white, templates, ccorr).best.merit == 255.0 * 255 * 400);
  CHECK_THROWS_WITH(search(device, white, templates), doctest::Contains("the template is flat"));
}

DEVICE_TEST("match: identical copies rank by y, then x, and the least difference counts") {
  const Picture pattern = random_picture(12, 12, 255, 5);
  Picture scene(200, 150, [&](int x, int y) { return pattern(x % 12, y % 12); });
  for (const MatchMethod method : {sqdiff, ccorr_normed, ccoeff, ccoeff_normed}) {
    CAPTURE(static_cast<int>(method));
    const std::vector templates{as_template(pattern)};
    CHECK(positions(search(device, scene, templates, method)) == Positions{{0, 0}});
    Positions expected;
    for (int i = 0; i < 20; ++i) expected.emplace_back(i % 8 * 24, i / 8 * 24);
    CHECK(positions(search(device, scene, templates, method, {0.7, 20, 13})) == expected);
  }
  const Picture large = random_picture(48, 48, 254, 6);
  scene = Picture(200, 150, 90.0);
  for (const auto& [x, y] : Positions{{3, 2}, {70, 2}, {140, 30}, {20, 90}}) paste(scene, large, x, y);
  scene(9, 9) += 1;
  scene(80, 9) += 1;
  CHECK(positions(search(device, scene, {as_template(large)})) == Positions{{140, 30}});
  CHECK(positions(search(device, scene, {as_template(large)}, sqdiff, {0.7, 2})) ==
        Positions{{140, 30}, {20, 90}});
}

DEVICE_TEST("match: a ridge of equal scores gives its first positions") {
  const Picture bars(120, 70, [](int x, int /*y*/) { return x < 50 ? 40 : 200; });
  const MatchResult result =
      search(device, bars, {as_template(cut(bars, {42, 20, 20, 20}))}, ccoeff_normed, {0.9, 3});
  CHECK(positions(result) == Positions{{42, 0}, {42, 10}, {42, 20}});
}

DEVICE_TEST("match: a row of equal peaks is picked as it would be one at a time") {
  const Picture board(150, 90, [](int x, int y) { return (x / 4 + y / 4) % 2 * 200; });
  const Picture pattern = cut(board, {0, 0, 16, 16});
  const Picture scores = rounded(merit_map(ccoeff_normed, board, pattern), 1e6);
  for (const MatchSettings& settings : {MatchSettings{0.9, 40, 8}, {0.9, 50, 5}, {0.9, 33, 11}}) {
    CAPTURE(settings.min_distance);
    MatchSettings scaled = settings;
    scaled.threshold *= 1e6;
    CHECK(positions(search(device, board, {as_template(pattern)}, ccoeff_normed, settings)) ==
          greedy_peaks(scores, scores, scaled));
  }
}

DEVICE_TEST("match: the most matches allowed") {
  const Picture pattern = random_picture(5, 5, 255, 7);
  const Picture scene(200, 150, [&](int x, int y) { return pattern(x % 5, y % 5); });
  const Positions found =
      positions(search(device, scene, {as_template(pattern)}, ccoeff_normed, {0.99, kMaxMatches}));
  Positions expected;
  for (int i = 0; i < kMaxMatches; ++i) expected.emplace_back(i % 40 * 5, i / 40 * 5);
  CHECK(found == expected);
}

DEVICE_TEST("match: every search fits a small card's shared memory") {
  const Picture pattern = random_picture(24, 12, 65535, 12);
  Picture scene = random_picture(16000, 30, 65535, 13);
  paste(scene, pattern, 15000, 9);
  const TestFrame frame = grey_frame(device, scene, true);
  const auto search_within = [&](size_t bytes, const MatchOptions& options) {
    device.shared_memory_limit = bytes;
    Matcher matcher(device, frame.layout(), scene.width, scene.height, {as_template(pattern, {}, 65535)},
                    options);
    matcher.run(frame.frame, {0.9, kMaxMatches});
    return positions(matcher.result());
  };
  for (const MatchOptions& options : {MatchOptions{}, MatchOptions{.degrees = {-2, 2}}}) {
    // Of each card's, 2 KB go to reductions.
    for (const size_t kilobytes : {64, 100})
      CHECK(search_within((kilobytes - 2) << 10, options) == Positions{{15000, 9}});
    CHECK_THROWS_WITH(search_within(4 << 10, options), doctest::Contains("shared memory"));
  }
}

DEVICE_TEST("match: a part that crosses an edge is not reported at the edge") {
  // Smooth, with a period: its near misses score well, on the map's border and off it.
  const auto part = [](Point at) {
    return 128 + 60 * std::cos(at.x * 0.7) * std::cos(at.y * 0.7) + 60 * std::cos(at.x * 0.09 + at.y * 0.11);
  };
  const Picture pattern(40, 40, [&](int x, int y) { return part({1.0 * x, 1.0 * y}); });
  const Rect region{10, 10, 130, 100};
  for (const Point& way : {Point{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}}) {
    for (const int cut_off : {0, 1, 3, 7}) {
      CAPTURE(way.x);
      CAPTURE(way.y);
      CAPTURE(cut_off);
      Picture scene = rounded(random_picture(150, 120, 20, 1), 1, 118);
      const Point centre{74.5 + way.x * (45 + cut_off), 59.5 + way.y * (30 + cut_off)};
      place(scene, part, 40, 40, {centre});
      for (double& value : scene.values) value *= 0.9;
      const TestFrame frame = grey_frame(device, scene);
      Matcher matcher(device, frame.layout(), region.width, region.height, {as_template(pattern)},
                      ccoeff_normed);
      matcher.run(frame.frame, {0.6, 5}, region);
      const MatchResult result = matcher.result();
      CHECK((result.best.score > 0.6 || way.x * way.y != 0));
      CHECK(result.matches.size() == (cut_off == 0 ? 1 : 0));
    }
  }
}

DEVICE_TEST("match: a part that crosses an edge leaves its turn to a whole one") {
  const Picture pattern(30, 30, [](int x, int y) { return 250 * std::exp(-std::hypot(x - 12, y - 17) / 9); });
  Picture scene(120, 60, 30.0);
  paste(scene, cut(pattern, {1, 0, 29, 30}), 0, 10);
  const Picture grain = random_picture(30, 30, 70, 2);
  paste(scene, {30, 30, [&](int x, int y) { return 0.7 * pattern(x, y) + grain(x, y); }}, 70, 20);
  const MatchResult result = search(device, scene, {as_template(pattern)});
  CHECK(result.best.box.x == 0);
  CHECK(positions(result) == Positions{{70, 20}});
}

DEVICE_TEST("match: the best of overlapping templates suppresses the others") {
  const Picture scene = rounded(Waves(9).view(120, 60));
  Picture lesser = cut(scene, {25, 10, 20, 20});
  lesser(3, 3) = 255 - lesser(3, 3);
  Picture twice = scene;
  paste(twice, cut(scene, {25, 10, 20, 18}), 90, 30);
  // The first covers three quarters of the second.
  const std::vector templates{as_template(cut(scene, {10, 10, 30, 20})), as_template(lesser)};
  const auto found = [&](double max_overlap) {
    return positions(search(device, twice, templates, ccoeff_normed, {.max_overlap = max_overlap}));
  };
  CHECK(found(1) == Positions{{10, 10}, {25, 10}});
  CHECK(found(0.75) == Positions{{10, 10}, {25, 10}});
  CHECK(found(0.74) == Positions{{10, 10}, {90, 30}});
}

DEVICE_TEST("match: of an interlaced frame, the earlier field is searched") {
  const Picture pattern = random_picture(14, 11, 255, 14);
  for (int trial = 0; trial < 16; ++trial) {
    CAPTURE(trial);
    const int parity = trial % 2;
    const int top = std::array{0, 21, 22, 50}[trial / 2 % 4];
    Picture earlier = random_picture(80, 61, 255, 15);
    Picture later = earlier;
    paste(earlier, pattern, 30, top);
    paste(later, pattern, 37, 5);
    TestFrame frame(device, trial < 8 ? "GRAY8" : "RGBA", 80, 61);
    for (int i = 0; i < frame.layout().colors(); ++i)
      frame.write(i, {80, 61, [&](int x, int y) { return (y % 2 == parity ? earlier : later)(x, y); }});
    frame.frame.layout.interlaced = true;
    frame.frame.earlier_field = parity;
    Matcher matcher(device, frame.layout(), 80, 61, {as_template(pattern)}, ccoeff_normed);
    matcher.run(frame.frame, {0.7, 5});
    const MatchResult result = matcher.result();
    REQUIRE(positions(result) == Positions{{30, top}});
    CHECK(result.matches[0].score == 1);
    CHECK(result.matches[0].box.height == 11);
    matcher.run(frame.frame, {0.7, 5}, {20, top, 30, 11});
    CHECK(positions(matcher.result()) == Positions{{30, top}});
    matcher.run(frame.frame, {0.7, 5}, {20, top + 1, 30, min(20, 60 - top)});
    CHECK(matcher.result().matches.empty());
  }
}

DEVICE_TEST("match: a mask ignores the background") {
  const Picture object = rounded(random_picture(32, 32, 50, 5), 1, 100);
  Picture scene = random_picture(120, 90, 255, 8);
  const Picture behind = cut(scene, {61, 40, 32, 32});
  paste(scene, {32, 32, [&](int x, int y) { return disc(32)(x, y) ? object(x, y) : behind(x, y); }}, 61, 40);
  for (const MatchMethod method : {sqdiff, ccoeff_normed, phase}) {
    CAPTURE(static_cast<int>(method));
    const MatchResult result = search(device, scene, {as_template(object, disc(32))}, method, {0.7, 5});
    REQUIRE(positions(result) == Positions{{61, 40}});
    CHECK(result.matches[0].score == 1);
  }
  CHECK(search(device, scene, {as_template(object)}).matches.empty());
}

DEVICE_TEST("match: phase sees through uneven lighting") {
  const Picture waves = Waves(6).view(160, 120);
  const Picture grain = random_picture(160, 120, 20, 6);
  const Picture lit(160, 120, [&](int x, int y) { return 0.9 * waves(x, y) + grain(x, y); });
  const Picture scene(
      160, 120, [&](int x, int y) { return 0.25 * lit(x, y) + 95 + 90 * std::sin(x / 7.0 + y / 11.0); });
  const std::vector templates{as_template(cut(lit, {70, 50, 40, 40}))};
  CHECK(search(device, scene, templates, phase).best.box == Rect{70, 50, 40, 40});
  CHECK(search(device, scene, templates, ccoeff_normed).best.box != Rect{70, 50, 40, 40});
}

DEVICE_TEST("match: several templates find what each does alone") {
  const Picture scene = rounded(Waves(7).view(150, 110));
  const std::vector<Rect> boxes = {{5, 80, 30, 30},   {100, 3, 12, 40}, {60, 60, 30, 30}, {90, 70, 30, 30},
                                   {2, 2, 50, 9},     {40, 30, 30, 30}, {20, 20, 31, 33}, {70, 15, 14, 14},
                                   {110, 50, 20, 50}, {30, 50, 25, 8}};
  std::vector<TemplatePicture> templates;
  templates.reserve(boxes.size());
  for (const Rect& box : boxes)
    templates.push_back(as_template(cut(scene, box), box.x == 60 ? disc(30) : Mask{}));
  for (const MatchMethod method : {sqdiff_normed, ccoeff_normed}) {
    const MatchResult together = search(device, scene, templates, method, {0.3, 3});
    CHECK(together.best.box == boxes[4]);
    CHECK(std::ranges::is_sorted(together.matches, std::greater{}, &Match::merit));
    for (int i = 0; i < std::ssize(templates); ++i) {
      MatchResult own = together;
      std::erase_if(own.matches, [&](const Match& match) { return match.template_index != i; });
      REQUIRE(!own.matches.empty());
      CHECK(own.matches[0].box == boxes[i]);
      CHECK(positions(own) == positions(search(device, scene, {templates[i]}, method, {0.3, 3})));
    }
  }
}

DEVICE_TEST("match: sub-pixel positions") {
  CHECK(subpixel_error(device, 64, 0) < 0.02);
  CHECK(subpixel_error(device, 64, 5) < 0.03);
  CHECK(subpixel_error(device, 32, 0) < 0.1);
  CHECK(subpixel_error(device, 100, 0) < 0.02);

  const Waves scene(8);
  const Picture frame = scene.view(70, 70, -0.3, 0.3);
  const Point corner = search(device, frame, {as_template(scene.view(64, 64))}).matches.at(0).position;
  CHECK(std::abs(corner.x - 0.3) < 0.02);
  CHECK(corner.y == 0);
  const Point masked =
      search(device, frame, {as_template(scene.view(48, 48, 9, 9), disc(48))}).matches.at(0).position;
  CHECK(std::hypot(masked.x - 9.3, masked.y - 8.7) < 0.02);

  const auto edge = [](double at) {
    return Picture(60, 40, [at](int x, int /*y*/) { return 128 + 100 * std::tanh((x - at) / 2); });
  };
  const Point across =
      search(device, edge(30.4), {as_template(cut(edge(30), {20, 0, 20, 20}))}).matches.at(0).position;
  CHECK(std::abs(across.x - 20.4) < 0.02);
  CHECK(across.y == 0);
}

DEVICE_TEST("match: a moving region finds its own part of any format, and allocates nothing") {
  for (const Format& kind : formats()) {
    CAPTURE(kind.name);
    TestFrame frame(device, kind.name, 75, 61);
    frame.randomize(9);
    const Rect box{41, 33, 15, 13};
    Matcher matcher(device, frame.layout(), 33, 27, {cut_template(device, frame.frame, box)}, ccoeff_normed);
    matcher.run(frame.frame, {}, {0, 0, 33, 27});
    CHECK(matcher.result().matches.empty());
    const Device::Usage before = device.usage;
    for (const Rect& region :
         {Rect{23, 19, 33, 27}, {31, 27, 33, 27}, {41, 33, 33, 27}, {38, 32, 18, 16}, box}) {
      matcher.run(frame.frame, {}, region);
      CHECK(matcher.result().best.box == box);
      CHECK(matcher.result().best.score == 1);
    }
    matcher.run(frame.frame, {}, {42, 34, 33, 27});
    CHECK(matcher.result().matches.empty());
    matcher.run(frame.frame, {}, {30, 30, 25, 20});
    CHECK(matcher.result().matches.empty());
    CHECK(device.usage.allocations == before.allocations);
    CHECK(device.usage.fft_plans == before.fft_plans);
  }
}

DEVICE_TEST("match: boxes are outlined, and nothing else changes") {
  TestFrame frame(device, "NV12", 33, 21);
  frame.randomize(10);
  Picture luma = frame.read(0);
  Picture cr = frame.read(2);
  BoxPainter painter(device);
  painter.draw(frame.frame, {Match{.box = {22, 10, 11, 11}, .position = {22, 10}}});
  const auto outline = [](Picture& picture, const Rect& box, int thickness, double code) {
    const Picture inside = cut(picture, {box.x + thickness, box.y + thickness, box.width - 2 * thickness,
                                         box.height - 2 * thickness});
    paste(picture, Picture(box.width, box.height, code), box.x, box.y);
    paste(picture, inside, box.x + thickness, box.y + thickness);
  };
  outline(luma, {22, 10, 11, 11}, 2, 81);
  outline(cr, {11, 5, 6, 6}, 1, 240);
  CHECK(max_difference(frame.read(0), luma) == 0);
  CHECK(max_difference(frame.read(2), cr) == 0);
}

}  // namespace cudafft::test
