// Looks up a camera's keys under any of several spellings.
#pragma once

#include <optional>

#include "gst/readers/calibration/tree.hpp"

namespace cudafft {

// Keys separated by spaces, in order of preference, each as `plain` gives it.
using Spellings = std::string_view;
inline constexpr std::string_view kDigits = "0123456789";

// In lower case, without "_", "-" and spaces.
std::string plain(std::string_view key);
bool is_among(std::string_view plain_key, Spellings spellings);
// Whether any of `words` is a part of it.
bool mentions(std::string_view plain_key, Spellings words);
bool holds_maps(const Node& node);
// A map of numbers in OpenCV's or ROS's form, or NumPy's own.
bool is_matrix(const Node& node);
// Nothing unless `node` is yaml.dump's little-endian float32 or float64: a scalar, or an array by rows.
std::optional<std::vector<double>> numpy_values(const Node& node);
bool is_same(const Node& a, const Node& b);
bool any_nonzero(const std::vector<double>& values);
inline bool is_length_of_coefficients(size_t n) { return n == 4 || n == 5 || n == 8 || n == 12 || n == 14; }

struct Field {
  std::string name;      // plain, and without the part that says which camera
  std::string_view key;  // as written
  const Node* node;

  // "'key' (line 3)", for messages.
  std::string place() const;
  bool is_empty() const;
  bool holds_several_numbers() const;
  // All that it holds, in reading order. These throw at anything that is not a finite number.
  std::vector<double> numbers() const;
  double number() const;
  // Nothing, where `numbers` would throw. This only looks: the key still counts as unread.
  std::vector<double> any_numbers() const;
  bool looks_like_camera_matrix() const;
};

inline std::string text_of(const Field* field) { return field == nullptr ? "" : field->node->text; }

// The keys of one camera, or of a part of the file that holds cameras.
struct Fields {
  std::string name;
  std::vector<Field> fields;
  const Fields* parent = nullptr;
  int index = -1;  // in the list that it is part of
  bool may_be_cut = false;
  std::string alias = {};                  // what its maker calls the camera, where the file only numbers it
  std::optional<std::string> stream = {};  // where this is one video mode of a camera, that camera's name
  std::vector<const Fields*> notes = {};   // the file's maps that say more of its cameras, such as `metadata`

  // Null if there is none. Throws if the key is there twice with different values, or ends the file
  // unanswered.
  const Field* find(Spellings spellings) const;
  // The same, here or further out.
  const Field* inherit(Spellings spellings) const;
  bool has(Spellings spellings) const { return find(spellings) != nullptr; }
  // The key that is written exactly so.
  const Field* spelled(std::string_view key) const;
  const Fields& file() const { return parent == nullptr ? *this : parent->file(); }
  // These throw if there is none.
  const Field& require(Spellings spellings) const;
  std::vector<double> numbers(Spellings spellings, size_t count) const;
  // Here or further out; `otherwise` for a key that is absent or null.
  double number_or(Spellings spellings, double otherwise) const;
  std::optional<bool> flag(Spellings spellings) const;
  // The keys of the map under a key; none if it is absent.
  Fields under(Spellings spellings) const;
};

// The keys of a map.
Fields fields_of(const Node& map);

}  // namespace cudafft
