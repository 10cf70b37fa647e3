#include "cuda/passes/line_kernels.hpp"
#include "cuda/runtime/launch.hpp"

namespace cudafft {
namespace {

struct RowStages {
  SharedLines<HostBlock::Floats> lines;
  Direction direction;
  int count;

  void operator()(HostBlock block) const {
    direction == Direction::forward ? lines.transform_rows<Direction::forward>(block, count)
                                    : lines.transform_rows<Direction::inverse>(block, count);
  }
};

}  // namespace

void transform_rows_on_host(const SharedLines<HostBlock::Floats>& lines, Direction direction, int count) {
  const RowStages stages{lines, direction, count};
  host_entry<RowStages>()(&stages, HostBlock{});
}

}  // namespace cudafft
