#include "cuda/filters/denoise/noise_meter.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/filters/denoise/opponent.hpp"

namespace cudafft {
namespace {

// Enough to know sigma to 0.6%.
constexpr int kMostBlocks = 1024;

NoiseSurveyKernel survey_of(const Frame& frame, const Channel& channel) {
  const Layout& layout = frame.layout;
  const int index = channel.index;
  NoiseSurveyKernel survey{};
  survey.picture = channel.in;
  survey.level = static_cast<float>(layout.level(index));
  survey.black = static_cast<float>(layout.black(index));
  survey.sources[0] = Plane(frame.component(index));
  if (layout.is_rgb()) {
    survey.black *= index == 0 ? OpponentKernel::kGreyGain : 0;
    for (int i = 0; i < 3; ++i) survey.sources[i] = Plane(frame.component(i));
  }
  // Limited-range video is clipped at the ends of either range.
  const int most = layout.components[index].max_value();
  const bool is_chroma = index > 0 && !layout.is_rgb();
  survey.limits[1] = most;
  survey.limits[2] = layout.full_range ? 0 : 16 * survey.level;
  survey.limits[3] = layout.full_range ? most : (is_chroma ? 240 : 235) * survey.level;

  const auto places = [](int length) {
    return std::max(length - NoiseSurveyKernel::kSize, 0) / NoiseSurveyKernel::kGrid + 1;
  };
  const int across = places(channel.in.width);
  const int down = places(channel.in.height);
  const int even_rows = static_cast<int>(std::sqrt(1.0 * kMostBlocks * down / across));
  survey.rows = std::clamp(even_rows, 1, std::min(down, kMostBlocks));
  survey.columns = std::min(across, kMostBlocks / survey.rows);
  return survey;
}

}  // namespace

NoiseMeter::NoiseMeter(Device& device)
    : device_(device),
      surveys_(device),
      levels_(device, kMaxChannels),
      whitenings_(device, kMaxChannels),
      for_host_(device, kMaxChannels) {
  std::fill_n(for_host_.data(), kMaxChannels, 0.F);
}

void NoiseMeter::measure(const Frame& frame, Channels& channels, History* history) {
  Batch<NoiseSurveyKernel> surveys;
  Batch<NoiseLevelKernel> levels;
  Surveys luma{};
  for (Channel& channel : channels) {
    if (channel.noise.measured == nullptr) continue;
    NoiseSurveyKernel survey = survey_of(frame, channel);
    const int count = survey.columns * survey.rows;
    survey.surveys = surveys_.reserved(channel, count);
    if (luma.count == 0) luma = {survey.surveys, count};
    Whitening* whitening = nullptr;
    if (history != nullptr) {
      channel.noise.whitening = whitening = whitenings_.data() + channel.index;
      survey.previous = history->previous(channel);
      survey.field = history->motion(channel);
    }
    surveys.add({divide_up(count, NoiseSurveyKernel::kBlocks), NoiseSurveyKernel::kMaxThreads,
                 sizeof(NoiseSurveyKernel::Shared<float>)},
                survey);
    levels.add({1, NoiseLevelKernel::kMaxThreads, Surveys::kSharedBytes}, {{survey.surveys, count},
                                                                           luma,
                                                                           levels_.data() + channel.index,
                                                                           whitening,
                                                                           for_host_.data() + channel.index});
  }
  launch(device_, surveys.grid, surveys);
  launch(device_, levels.grid, levels);
}

}  // namespace cudafft
