// Works out a ResizeMatrix's weights on the device, so that a moving rolloff uploads nothing.
#pragma once

#include "cuda/resample/matrix/products.hpp"

namespace cudafft {

// A block for each panel. Each output's weights add up to 1, so a flat picture stays flat.
struct FillMatrixKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 1;
  static constexpr int kParts = 8;
  static constexpr int kMostOutputs = strip_samples(1);

  struct Shared {
    float parts[kMostOutputs][kParts];
  };

  ResizeMatrix matrix;
  MatrixKind kind;
  AxisMap map;
  Taper taper;
  Fixed reach = 0;  // of the response, either way
  bool wraps = false;

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    Shared& shared = *block.template shared<Shared>();
    const int panel = block.index;
    const int outputs = kind.outputs();
    block.each(outputs * kParts, [&](int i) {
      const Fixed position = map.source_of(panel * outputs + i / kParts).position;
      const Fixed first = (((position - reach) >> 32) + 1 + i % kParts) << 32;
      shared.parts[i / kParts][i % kParts] = response_sum(first - position, Fixed{kParts} << 32);
      if (i == 0) matrix.spans(panel) = {};
    });
    block.each(outputs * (matrix.length / kind.unit()), [&](int item) {
      const int output = item % outputs;
      const int unit = item / outputs;
      const AxisMap::Source source = map.source_of(panel * outputs + output);
      float total = 0;
      for (const float part : shared.parts[output]) total += part;
      const int first = matrix.wrapped(matrix.band.first(panel) + unit) * kind.unit();
      for (int k = 0; k < kind.unit(); ++k) {
        const int input = unit < matrix.band.count ? source.from.index_of(first + k) : -1;
        set_weight(matrix, kind, panel, output, unit * kind.unit() + k,
                   input < 0 ? 0 : entry(source.position, input, source.from.count) / total);
      }
    });
    block.each_unsynced(outputs, [&](int output) { restore_sum(matrix, kind, panel, output); });
  }

 private:
  CUDAFFT_HD float entry(Fixed position, int input, int inputs) const {
    const Fixed period = Fixed{inputs} << (wraps ? 32 : 33);
    const auto copies_of = [&](int sample) {
      // How far the first copy within reach is past the nearest distance that is.
      Fixed beyond = (Fixed{sample} << 32) - position + reach - 1;
      if (beyond < -period || beyond >= period) beyond %= period;
      return response_sum((beyond < 0 ? beyond + period : beyond) - reach + 1, period);
    };
    return copies_of(input) + (wraps ? 0 : copies_of(-1 - input));
  }

  // At `distance`, `distance + stride`, ... within the reach.
  CUDAFFT_HD float response_sum(Fixed distance, Fixed stride) const {
    double sum = 0;
    for (; distance <= reach; distance += stride)
      sum += taper.response(static_cast<double>(distance) * 0x1p-32);
    return static_cast<float>(sum);
  }
};

}  // namespace cudafft
