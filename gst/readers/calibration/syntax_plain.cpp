// The plain-text forms: INI (with ROS's ost.txt), COLMAP's cameras.txt, and bare numbers.
#include <algorithm>
#include <cmath>

#include "cuda/geometry/matrix3.hpp"
#include "gst/readers/calibration/fields.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

// What rs-enumerate-devices prints above each stream: Intrinsic of "Color" / 640x480 / {YUYV/RGB8}
constexpr std::string_view kRealSenseHeading = "Intrinsic of \"";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// The lines that hold more than a comment.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view next() {
    while (!rest_.empty()) {
      ++number;
      std::string_view line = take_until(rest_, "\n");
      line = trimmed(take_until(line, "#"));
      if (!line.empty() && !line.starts_with(';')) return line;
    }
    return {};
  }

  int number = 0;

 private:
  std::string_view rest_;
};

std::string_view take_word(std::string_view& line) {
  line = trimmed(line);
  return trimmed(take_until(line, " \t"), ",");
}

bool is_section(std::string_view line) {
  return line.size() > 2 && line.starts_with('[') && line.ends_with(']') &&
         line.find_first_of(",{\"[", 1) == std::string_view::npos && std::ranges::any_of(line, is_letter) &&
         line.find('.') > 3;
}

bool is_assignment(std::string_view line) {
  return !line.empty() && is_letter(line[0]) && line.find('=') < line.find(':') && !line.starts_with("sep=");
}

// As NumPy prints one, or a loop does: neither YAML nor JSON has such a line.
bool is_printed_row(std::string_view line) {
  if (line.starts_with(" [")) line.remove_prefix(1);
  return line.size() > 2 && line[0] != ' ' && line[0] != '\t' && !line.starts_with("- ") &&
         line.find_first_not_of("0123456789.eE+- \t[]") == std::string_view::npos &&
         trimmed(line, " \t[]").find_first_of(" \t") != std::string_view::npos;
}

// Above a table: words, of which one may be a number.
bool is_title(std::string_view line) {
  int words = 0;
  int numbers = 0;
  while (!line.empty()) {
    const std::string_view word = trimmed(take_until(line, " \t,;"), "[]()\"");
    if (!word.empty()) ++(parse_number(word) ? numbers : words);
  }
  return words > numbers;
}

struct ColmapModel {
  std::string_view name;
  std::string_view parameters;
};

// Keys as transforms.json has them, which shares COLMAP's pixel centres.
constexpr ColmapModel kColmapModels[] = {
    {"SIMPLE_PINHOLE", "fl_x cx cy"},
    {"PINHOLE", "fl_x fl_y cx cy"},
    {"SIMPLE_RADIAL", "fl_x cx cy k1"},
    {"RADIAL", "fl_x cx cy k1 k2"},
    {"OPENCV", "fl_x fl_y cx cy k1 k2 p1 p2"},
    {"FULL_OPENCV", "fl_x fl_y cx cy k1 k2 p1 p2 k3 k4 k5 k6"},
    {"SIMPLE_FISHEYE", "fl_x cx cy"},
    {"FISHEYE", "fl_x fl_y cx cy"},
    {"SIMPLE_RADIAL_FISHEYE", "fl_x cx cy k1"},
    {"RADIAL_FISHEYE", "fl_x cx cy k1 k2"},
    {"OPENCV_FISHEYE", "fl_x fl_y cx cy k1 k2 k3 k4"},
    {"FOV", "fl_x fl_y cx cy omega"},
    {"EUCM", "fl_x fl_y cx cy alpha beta"},
};

// OCamCalib's calib_results.txt: two polynomials, each after its length; the centre's row and column; c, d
// and e; the height and width. Its x runs down, and its z backwards.
void add_ocam(std::span<double> numbers, Node& root, Tree& tree) {
  const auto direct = static_cast<size_t>(numbers[0]);
  if (numbers.size() < direct + 9 || numbers[direct + 1] != static_cast<double>(numbers.size() - direct - 9))
    malformed("it begins as OCamCalib's calib_results.txt does, but has too few or too many numbers");
  const std::span<double> last = numbers.last(7);
  for (double& term : numbers.subspan(1, direct)) term = -term;
  tree.add(root, "model_type", 0, "scaramuzza");
  tree.add_numbers(root, "camera_matrix", 0,
                   Matrix3::affine(1, last[4], last[1], last[3], last[2], last[0]).m);
  tree.add_numbers(root, "coefficients", 0, numbers.subspan(1, direct));
  tree.add_numbers(root, "image_shape", 0, last.last(2));
}

}  // namespace

bool is_numbers(std::string_view text) {
  Lines lines(text);
  bool has_digit = false;
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    if (line.find_first_of(":{") != std::string_view::npos || line.starts_with("- ")) return false;
    has_digit = has_digit || line.find_first_of("0123456789") != std::string_view::npos;
  }
  return has_digit;
}

// A camera matrix, coefficients, or one after the other.
const Node& parse_numbers(std::string_view text, Tree& tree) {
  Node& root = tree.add(1);
  // Column names are otherwise passed over.
  if (const std::string words = plain(text);
      words.find("p1") != std::string::npos && words.find("k3") < words.find("p1"))
    malformed("it names k3 before p1: put the coefficients in OpenCV's order, k1, k2, p1, p2, k3");
  std::vector<double> numbers;
  Lines lines(text);
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    line = trimmed(line, " \t\"");
    // pandas heads a table with its columns' numbers.
    if (numbers.empty() && (is_title(line) || line.starts_with("0,1,2"))) continue;
    // A gap would shift the rest, and a spreadsheet's (0.25) is negative.
    const std::string_view filled = line.substr(0, line.find_last_not_of(",;") + 1);
    if (filled.starts_with(',') || filled.starts_with(';') || mentions(filled, ",, ;;") ||
        (mentions(filled, "(") && !mentions(filled, "([")))
      malformed("line ", lines.number, " has an empty cell, or a number in parentheses");
    const Node row{std::string(filled), {}, lines.number};
    for (const double number : Field{"", "the row", &row}.numbers()) tree.count(1), numbers.push_back(number);
  }
  if (numbers.size() > 1 && numbers[0] >= 3 && numbers[0] <= 14 && numbers[0] == std::floor(numbers[0]) &&
      numbers[1] < 0) {
    add_ocam(numbers, root, tree);
    return root;
  }
  const std::span<const double> all = numbers;
  const size_t in_matrix = all.size() >= 9 && all[8] == 1 ? 9 : all.size() == 16 ? 16 : 0;
  if (in_matrix > 0) tree.add_numbers(root, "camera_matrix", 0, all.first(in_matrix));
  if (all.size() > in_matrix)
    tree.add_numbers(root, "coefficients", 0, all.subspan(in_matrix)).may_be_cut = true;
  return root;
}

bool is_ini(std::string_view text) {
  const std::string_view first = Lines(text).next();
  if (is_section(first) || is_assignment(first) || text.find(kRealSenseHeading) != std::string_view::npos)
    return true;
  // ROS's calibrator prints other things first, which people keep. Scripts print labels, and rows below them.
  bool has_label = false;
  bool has_row = false;
  bool follows_label = false;
  while (!text.empty()) {
    const std::string_view line = take_until(text, "\n");
    if (trimmed(line) == "[image]" || (is_assignment(line) && mentions(line, "["))) return true;
    has_row |= is_printed_row(line) || (follows_label && line.starts_with('['));
    const bool is_label = !line.empty() && is_letter(line[0]);
    has_label |= is_label && (has_row || mentions(line, ":"));
    if (!line.empty()) follows_label = is_label && trimmed(line).ends_with(':');
  }
  return has_label && has_row;
}

// A key stands on a line of its own, or before "=" or ":". The lines of numbers that follow are its value.
const Node& parse_ini(std::string_view text, Tree& tree) {
  Node& root = tree.add(1);
  Node* section = &root;
  Node* value = nullptr;
  const Node* image = nullptr;
  Lines lines(text);
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    if (line == "[image]") {
      // Whatever came before it was the calibrator's chatter.
      if (image == nullptr) root.entries.clear();
      image = section = &tree.add(lines.number);
      value = nullptr;
    } else if (is_section(line) || (image != nullptr && line.starts_with('[') && line.ends_with(']'))) {
      // ROS names a camera by its serial number, or not at all.
      section = &tree.add(root, line == "[]" ? "camera" : trimmed(line, "[]"), lines.number);
      if (image != nullptr) section->entries.push_back({"image_size", image});
      value = nullptr;
    } else if (line.starts_with(kRealSenseHeading)) {
      line.remove_prefix(kRealSenseHeading.size());
      const std::string stream(take_until(line, "\""));
      take_until(line, "/");
      section = &tree.add(root, stream + " " + std::string(trimmed(take_until(line, "/"))), lines.number);
      value = nullptr;
    } else if (is_letter(line[0]) && !parse_number(line.substr(0, line.find(' ')))) {
      std::string_view key = trimmed(take_until(line, "=:"));
      if (trimmed(line).empty()) key = trimmed(take_until(key, "("));  // "Camera matrix (K):"
      value = &tree.add(*section, key, lines.number, trimmed(line, " \t\"'"));
    } else if (value != nullptr) {
      value->text.append(value->text.empty() ? "" : "\n").append(line);
    }
  }
  section->may_be_cut = true;
  if (value != nullptr) value->may_be_cut = !value->text.ends_with(']') && !value->text.ends_with(')');
  return root;
}

bool is_colmap(std::string_view text) {
  std::string_view line = Lines(text).next();
  if (!parse_number(take_word(line))) return false;
  const std::string_view model = take_word(line);
  return !model.empty() && model.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string_view::npos;
}

const Node& parse_colmap(std::string_view text, Tree& tree) {
  Node& root = tree.add(1);
  Lines lines(text);
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    Node& camera = tree.add(root, take_word(line), lines.number);
    const std::string_view name = take_word(line);
    tree.add(camera, "model_type", lines.number, name);
    const auto* model = std::ranges::find(kColmapModels, name, &ColmapModel::name);
    if (model == std::end(kColmapModels)) {
      // Still a camera, so that the others can be chosen; choosing this one names its model.
      tree.add(camera, "fl_x", lines.number, "?");
      continue;
    }
    const std::string all_keys = "w h " + std::string(model->parameters);
    std::string_view keys = all_keys;
    while (!keys.empty() && !line.empty()) tree.add(camera, take_word(keys), lines.number, take_word(line));
    if (!keys.empty() || !line.empty())
      malformed("line ", lines.number, ": ", name, " takes the values ", all_keys);
  }
  return root;
}

}  // namespace cudafft
