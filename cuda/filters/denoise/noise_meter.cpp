#include "cuda/filters/denoise/noise_meter.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/filters/denoise/opponent.hpp"

namespace cudafft {
namespace {

constexpr int kMostBlocks = Survey::kMostBlocks;

NoiseSurveyKernel survey_of(const Frame& frame, const Channel& channel) {
  const Layout& layout = frame.layout;
  const int index = channel.index;
  NoiseSurveyKernel survey{};
  survey.picture = channel.in;
  survey.black = static_cast<float>(layout.black(0));
  survey.is_luma = index == 0;
  survey.subsampling = channel.subsampling;
  survey.sources[0] = Plane(frame.component(index));
  if (layout.is_rgb()) {
    survey.black *= OpponentKernel::kGreyGain;
    for (int i = 0; i < 3; ++i) survey.sources[i] = Plane(frame.component(i));
  }
  // Limited-range video is clipped at the ends of either range.
  const int most = layout.components[index].max_value();
  const bool is_chroma = index > 0 && !layout.is_rgb();
  const auto level = static_cast<float>(layout.level(index));
  survey.limits[1] = most;
  survey.limits[2] = layout.full_range ? 0 : 16 * level;
  survey.limits[3] = layout.full_range ? most : (is_chroma ? 240 : 235) * level;

  const auto places = [](int length) {
    return std::max(length - NoiseSurveyKernel::kSize, 0) / kBlockHop + 1;
  };
  const int across = places(channel.in.width);
  const int down = places(channel.in.height);
  const int even_rows = static_cast<int>(std::sqrt(1.0 * kMostBlocks * down / across));
  survey.rows = std::clamp(even_rows, 1, std::min(down, kMostBlocks));
  survey.columns = std::min(across, kMostBlocks / survey.rows);
  return survey;
}

}  // namespace

NoiseMeter::NoiseMeter(Device& device, const DataRange* range)
    : device_(device),
      range_(range),
      surveys_(device),
      local_(device),
      findings_(device, size_t{2} * kMaxChannels),
      models_(device, size_t{2} * kMaxChannels),
      tables_(device, kMaxChannels),
      for_host_(device, kMaxChannels) {
  std::fill_n(for_host_.data(), kMaxChannels, 0.F);
}

NoiseMeter::FindingsJobs NoiseMeter::survey(const Frame& frame, const Channels& channels, const Channel& luma,
                                            History* history) {
  Batch<NoiseSurveyKernel> surveys;
  FindingsJobs jobs;
  for (const Channel& channel : channels) {
    if (!channel.is_measured()) continue;
    NoiseSurveyKernel survey = survey_of(frame, channel);
    survey.range = range_;
    survey.luma_cells = luma.cells;
    survey.surveys = surveys_.reserved(channel, 2);
    if (history != nullptr) {
      survey.previous = history->previous(channel);
      survey.field = history->motion(channel);
    }
    const int count = survey.columns * survey.rows;
    surveys.add({divide_up(count, NoiseSurveyKernel::kBlocks), NoiseSurveyKernel::kMaxThreads,
                 sizeof(NoiseSurveyKernel::Shared<float>)},
                survey);
    for (int i = 0; i < (history != nullptr ? 2 : 1); ++i) {
      jobs.add({1, NoiseFindingsKernel::kMaxThreads, sizeof(NoiseFindingsKernel::Shared)},
               {survey.surveys + i, survey.surveys, count, &findings_.data()[2 * channel.index + i]});
    }
  }
  launch(device_, surveys.grid, surveys);
  return jobs;
}

void NoiseMeter::conclude(Channels& channels, const Channel& luma, bool follows) {
  newest_ = 1 - newest_;
  const auto source = [&](int index) {
    return NoiseModelKernel::Source{&findings_.data()[size_t{2} * index],
                                    follows ? &models_.data()[2 * index + 1 - newest_] : nullptr};
  };
  Batch<NoiseModelKernel> jobs;
  for (Channel& channel : channels) {
    if (!channel.is_measured()) continue;
    const int index = channel.index;
    channel.noise.local = local_.map(channel);
    channel.coarse_noise = channel.noise;
    channel.coarse_noise.coarse = true;
    const NoiseModelKernel kernel{
        .own = source(index),
        .luma = index > 0 && luma.is_measured() ? source(0) : NoiseModelKernel::Source{},
        .range = range_,
        .cells = channel.cells,
        .luma_cells = luma.cells,
        .subsampling = channel.subsampling,
        .model = &models_.data()[2 * index + newest_],
        .tables = tables_.data() + index,
        .local = channel.noise.local,
        .variance_for_host = for_host_.data() + index};
    jobs.add({kernel.blocks()}, kernel);
  }
  launch(device_, jobs.grid, jobs);
}

}  // namespace cudafft
