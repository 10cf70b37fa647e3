// Turns what OpenCV or people write into YAML that libyaml takes.
#include <algorithm>
#include <charconv>
#include <utility>

#include "gst/readers/calibration/tree.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

constexpr std::string_view kKeyCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

// The length of the quoted text that `text` begins with, or 0 if it does not end on this line.
size_t quoted_length(std::string_view text) {
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) return i + 1;
    if (text[i] == '\\' && text[0] == '"') ++i;
  }
  return 0;
}

// Drops the backslash of what libyaml would refuse: OpenCV's \', a Windows path, JSON's halves of an emoji.
std::string with_valid_escapes(std::string_view quoted) {
  std::string text;
  for (size_t i = 0; i < quoted.size(); ++i) {
    if (quoted[i] == '\\') {
      const char kind = quoted[++i];
      const size_t digits = kind == 'u' ? 4 : kind == 'x' ? 2 : 0;
      const std::string_view code = quoted.substr(i + 1, digits);
      unsigned value = 0;
      const bool is_character =
          digits > 0 &&
          std::from_chars(code.data(), code.data() + code.size(), value, 16).ptr == code.data() + digits &&
          (value < 0xd800 || value > 0xdfff);
      if (is_character || std::string_view("\"\\nt").find(kind) != std::string_view::npos) text += '\\';
    }
    text += quoted[i];
  }
  return text;
}

// `rest` is what remains of the line. Base64 may begin with "//" too.
bool is_slashed_comment(std::string_view rest, size_t depth) {
  return rest.starts_with("//") &&
         (depth > 0 || rest.find_first_of(" :.") != std::string_view::npos || rest.size() % 4 != 0);
}

}  // namespace

std::string standard_yaml(std::string_view text) {
  std::string result;
  size_t depth = 0;
  for (int number = 1; !text.empty(); ++number, result += '\n') {
    std::string_view line = take_until(text, "\n");
    if (trimmed(line).starts_with("%YAML")) continue;
    bool at_start = true;  // of a key or a value
    bool may_quote = true;
    bool only_indent = true;
    while (!line.empty()) {
      const char next = line[0];
      const bool follows_blank = result.empty() || result.back() == ' ' || result.back() == '\n';
      if ((next == '#' && follows_blank) ||
          ((at_start || (depth > 0 && follows_blank)) && is_slashed_comment(line, depth)))
        break;
      if (next == '\t') {
        result += "    ";
        line.remove_prefix(1);
        continue;
      }
      if (at_start && (next == '!' || next == '&')) {
        const std::string_view property = line.substr(0, line.find_first_of(" \t,[]{}"));
        if (next == '&') result += property;
        line.remove_prefix(property.size());
        if (next == '!') line = trimmed(line);
        continue;
      }
      // The bytes that end an mrcal model, as Python writes them.
      if (at_start && line.starts_with("b'")) {
        line.remove_prefix(1);
        continue;
      }
      size_t length = 1;
      if (at_start && may_quote && (next == '"' || next == '\'')) {
        length = std::max<size_t>(quoted_length(line), 1);
        may_quote = length > 1;
      }
      const bool is_key = at_start && kKeyCharacters.find(next) < kKeyCharacters.find('0');
      if (is_key) length = std::min(line.find_first_not_of(kKeyCharacters), line.size());
      const bool opens = at_start && (next == '[' || next == '{');
      if (opens) Tree::check_depth(++depth, number);
      if (depth > 0 && (next == ']' || next == '}')) --depth;
      const bool begins_line = std::exchange(only_indent, only_indent && (next == ' ' || next == '-'));
      result += next == '"' ? with_valid_escapes(line.substr(0, length)) : line.substr(0, length);
      line.remove_prefix(length);
      if (is_key && (depth > 0 || begins_line) && line.starts_with(':')) {
        result += ": ";
        line.remove_prefix(1);
        continue;
      }
      at_start =
          opens || next == ':' || (depth > 0 && next == ',') || (at_start && (next == ' ' || next == '-'));
    }
  }
  return result;
}

}  // namespace cudafft
