#include "gst/readers/calibration/fields.hpp"

#include <algorithm>
#include <cmath>

#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

void add_numbers(const Field& field, const Node& node, std::vector<double>& numbers) {
  if (const std::optional<std::vector<double>> values = numpy_values(node)) {
    if (!std::ranges::all_of(*values, [](double value) { return std::isfinite(value); }))
      malformed(field.place(), " holds a number that is not finite");
    numbers.insert(numbers.end(), values->begin(), values->end());
    return;
  }
  if (node.text == kPickled) malformed(field.place(), " is a pickled Python object, which is never loaded");
  if (node.is_map()) {
    // A matrix, as OpenCV and ROS write one.
    const Fields matrix = fields_of(node);
    const Field* data = matrix.find("data");
    if (data == nullptr)
      malformed(field.place(), " holds no list of numbers; from NumPy, save array.tolist()");
    const size_t before = numbers.size();
    add_numbers(field, *data->node, numbers);
    const Field* rows = matrix.find("rows");
    const Field* columns = matrix.find("cols");
    const size_t count = numbers.size() - before;
    // OpenCV writes pairs and triples as one column of several channels.
    if (rows != nullptr && columns != nullptr && count < rows->number() * columns->number()) {
      malformed(field.place(), " is ", rows->number(), "x", columns->number(), " but holds ", count,
                " numbers");
    }
    return;
  }
  for (const Node::Entry& entry : node.entries) {
    if (entry.value->is_empty() && node.entries.size() > 1)
      malformed(field.place(), " has a gap among its numbers");
    add_numbers(field, *entry.value, numbers);
  }
  const std::string_view separators = has_decimal_commas(node.text) ? " \t\n;[]()\"" : " \t\n;[]()\",";
  for (std::string_view rest = node.text; !rest.empty();) {
    const std::string_view word = take_until(rest, separators);
    if (word.empty() || word.starts_with("dtype=") || is_among(word, "array np.array np.float32 np.float64"))
      continue;
    const std::optional<double> number = parse_number(word);
    if (!number || !std::isfinite(*number))
      malformed(field.place(), " holds ", quoted_excerpt(word), ", which is not a finite number");
    numbers.push_back(*number);
  }
}

}  // namespace

std::string plain(std::string_view key) {
  std::string result;
  for (const char c : key) {
    if (c != '_' && c != '-' && c != ' ')
      result += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return result;
}

bool is_among(std::string_view plain_key, Spellings spellings) {
  while (!spellings.empty()) {
    if (take_until(spellings, " ") == plain_key) return true;
  }
  return false;
}

bool mentions(std::string_view plain_key, Spellings words) {
  while (!words.empty()) {
    if (plain_key.find(take_until(words, " ")) != std::string_view::npos) return true;
  }
  return false;
}

// DepthAI lists pairs of a number and a map.
bool holds_maps(const Node& node) {
  if (node.is_map() || node.entries.empty()) return node.is_map();
  const Node& first = *node.entries[0].value;
  return first.is_map() || (first.entries.size() == 2 && first.entries[1].value->is_map());
}

bool is_matrix(const Node& node) {
  return std::ranges::any_of(node.entries, [&](const Node::Entry& entry) {
    return entry.key == "data" || entry.key == "state" || (entry.key == "rows" && node.entries.size() <= 4);
  });
}

bool is_same(const Node& a, const Node& b) {
  return a.text == b.text && std::ranges::equal(a.entries, b.entries, [](const auto& one, const auto& other) {
           return one.key == other.key && is_same(*one.value, *other.value);
         });
}

bool any_nonzero(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return value != 0; });
}

std::string Field::place() const {
  return quoted_excerpt(key) + (node->line > 0 ? " (line " + std::to_string(node->line) + ")" : "");
}

bool Field::holds_several_numbers() const {
  if (is_empty()) return false;
  if (!node->entries.empty()) return is_matrix(*node) || !holds_maps(*node);
  return node->text.find_first_of(" \t\n,") != std::string::npos && !parse_number(node->text) &&
         node->text.find_first_of("0123456789") != std::string::npos;
}

bool Field::is_empty() const {
  return node->is_empty() || std::ranges::any_of(node->entries, [](const Node::Entry& entry) {
           return entry.key == "data" && entry.value->is_empty();
         });
}

std::vector<double> Field::numbers() const {
  node->is_read = true;
  std::vector<double> values;
  if (!is_empty()) add_numbers(*this, *node, values);
  return values;
}

std::vector<double> Field::any_numbers() const try {
  std::vector<double> values;
  if (holds_several_numbers() || !holds_maps(*node)) add_numbers(*this, *node, values);
  return values;
} catch (const Error&) {
  return {};
}

bool Field::looks_like_camera_matrix() const {
  const std::vector<double> m = any_numbers();
  return (m.size() == 9 || m.size() == 16) && m[0] > 1 && m[3] == 0 && m.back() == 1 &&
         !mentions(name, "new opt undist rect");
}

double Field::number() const {
  node->is_read = true;
  if (const std::optional<double> value = parse_number(node->text); value && std::isfinite(*value))
    return *value;
  const std::vector<double> values = numbers();
  if (values.size() != 1) malformed(place(), " must be one number");
  return values[0];
}

const Field* Fields::find(Spellings spellings) const {
  const Field* empty = nullptr;
  while (!spellings.empty()) {
    const std::string_view spelling = take_until(spellings, " ");
    const Field* found = nullptr;
    for (const Field& field : fields) {
      if (field.name != spelling) continue;
      if (field.is_empty()) {
        empty = &field;
      } else if (found == nullptr) {
        found = &field;
      } else if (is_same(*found->node, *field.node)) {
        field.node->is_read |= field.node != found->node;  // a repeat needs no reading of its own
      } else if (field.key == found->key) {
        malformed(found->place(), " and ", field.place(), " differ: keep one");
      }
    }
    if (found != nullptr) return found;
  }
  if (empty != nullptr && empty->node->may_be_cut)
    malformed(empty->place(), " is empty, and ends the file: is it cut short?");
  return empty;
}

const Field* Fields::inherit(Spellings spellings) const {
  const Field* own = find(spellings);
  return own != nullptr || parent == nullptr ? own : parent->inherit(spellings);
}

const Field* Fields::spelled(std::string_view key) const {
  const auto found = std::ranges::find(fields, key, &Field::key);
  return found == fields.end() ? nullptr : &*found;
}

const Field& Fields::require(Spellings spellings) const {
  const Field* field = find(spellings);
  if (field == nullptr) malformed("the key '", take_until(spellings, " "), "' is missing");
  return *field;
}

std::vector<double> Fields::numbers(Spellings spellings, size_t count) const {
  const Field& field = require(spellings);
  std::vector<double> values = field.numbers();
  if (values.size() != count) malformed(field.place(), " holds ", values.size(), " numbers, not ", count);
  return values;
}

double Fields::number_or(Spellings spellings, double otherwise) const {
  const Field* field = inherit(spellings);
  return field == nullptr || field->is_empty() ? otherwise : field->number();
}

std::optional<bool> Fields::flag(Spellings spellings) const {
  const Field* field = inherit(spellings);
  if (field == nullptr || field->node->text.empty()) return std::nullopt;
  const std::string value = plain(field->node->text);
  if (is_among(value, "true yes on") || parse_number(value) == 1) return true;
  if (is_among(value, "false no off") || parse_number(value) == 0) return false;
  malformed(field->place(), " is ", quoted_excerpt(field->node->text), ", which is neither true nor false");
}

Fields Fields::under(Spellings spellings) const {
  const Field* field = find(spellings);
  return field != nullptr && field->node->is_map() ? fields_of(*field->node) : Fields();
}

Fields fields_of(const Node& map) {
  Fields result;
  for (const Node::Entry& entry : map.entries)
    result.fields.push_back({plain(entry.key), entry.key, entry.value});
  return result;
}

}  // namespace cudafft
