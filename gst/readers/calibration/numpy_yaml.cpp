// NumPy's arrays and scalars, as PyYAML's yaml.dump writes them: a type, and the bytes in base64.
#include <glib.h>

#include <cstring>

#include "gst/readers/calibration/fields.hpp"

namespace cudafft {
namespace {

// Empty where there is none, so that lookups can be chained.
const Node& child(const Node& node, size_t index) {
  static const Node kAbsent;
  return index < node.entries.size() ? *node.entries[index].value : kAbsent;
}

template <class Number>
std::vector<double> values_in(const std::string& base64) {
  std::vector<guchar> bytes(base64.size() + 3);
  gint state = 0;
  guint spare = 0;
  const size_t size = g_base64_decode_step(base64.data(), base64.size(), bytes.data(), &state, &spare);
  std::vector<double> values(size / sizeof(Number));
  for (size_t i = 0; i < values.size(); ++i) {
    Number value;
    std::memcpy(&value, &bytes[i * sizeof value], sizeof value);
    values[i] = value;
  }
  return values;
}

}  // namespace

// An array is {args, state: [version, shape, type, by columns, bytes]}, a scalar [type, bytes], and a type
// {args: [code, ...], state: [version, byte order, ...]}.
std::optional<std::vector<double>> numpy_values(const Node& node) {
  const Node& state = child(node, 1);
  const Node& type = node.is_map() ? child(state, 2) : child(node, 0);
  const Node& bytes = node.is_map() ? child(state, 4) : state;
  if (child(state, 3).text == "true" || child(child(type, 1), 1).text != "<") return std::nullopt;
  const std::string& code = child(child(type, 0), 0).text;
  if (code == "f8") return values_in<double>(bytes.text);
  if (code == "f4") return values_in<float>(bytes.text);
  return std::nullopt;
}

}  // namespace cudafft
