// YAML, OpenCV's dialect of it, and JSON.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "cuda/lens/text.hpp"
#include "cuda/lens/tree.hpp"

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

// Rewrites what OpenCV allows and YAML does not: the "%YAML:1.0" line, "key:value", and "//" comments. It
// also counts brackets, as yaml-cpp scans to the end of a flow before it reports the first level of it.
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
      const bool follows_blank =
          result.empty() || result.back() == ' ' || result.back() == '\n' || result.back() == '\t';
      if ((next == '#' && follows_blank) ||
          (line.starts_with("//") && (at_start || (depth > 0 && follows_blank))))
        break;
      size_t length = 1;
      if (at_start && may_quote && (next == '"' || next == '\'')) {
        length = std::max<size_t>(quoted_length(line), 1);
        may_quote = length > 1;
      }
      const bool is_key = at_start && kKeyCharacters.find(next) < kKeyCharacters.find('0');
      if (is_key) length = std::min(line.find_first_not_of(kKeyCharacters), line.size());
      const bool is_tag = at_start && (next == '!' || next == '&');
      if (is_tag) length = std::min(line.find_first_of(" \t,[]{}"), line.size());
      const bool opens = at_start && (next == '[' || next == '{');
      if (opens) Tree::check_depth(++depth, number);
      if (depth > 0 && (next == ']' || next == '}')) --depth;
      const bool begins_line = std::exchange(only_indent, only_indent && (next == ' ' || next == '-'));
      result += line.substr(0, length);
      line.remove_prefix(length);
      if (is_key && (depth > 0 || begins_line) && line.starts_with(':')) {
        result += ": ";
        line.remove_prefix(1);
        continue;
      }
      at_start = opens || is_tag || next == ':' || (depth > 0 && next == ',') ||
                 (at_start && (next == ' ' || next == '\t' || next == '-'));
    }
  }
  return result;
}

class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(Tree& tree) : tree_(tree) {}

  const Node* document = nullptr;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    // Long texts weigh more, or an alias of one could be read a million times.
    finish({&tree_.add(mark.line + 1, value), 1 + value.size() / 16, 0}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end()) malformed("line ", mark.line + 1, ": an alias refers to what contains it");
    Tree::check_depth(open_.size() + known->second.height, mark.line + 1);
    finish(known->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, false);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, true);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // Its size and height are those with every alias written out.
  struct Measured {
    Node* node;
    size_t size;
    size_t height;
  };

  struct Open {
    Measured measured;
    YAML::anchor_t anchor;
    bool is_map;
    const Node* key;
  };

  void open(const YAML::Mark& mark, YAML::anchor_t anchor, bool is_map) {
    open_.push_back({{&tree_.add(mark.line + 1), 1, 1}, anchor, is_map, nullptr});
    Tree::check_depth(open_.size(), mark.line + 1);
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    finish(closed.measured, closed.anchor);
  }

  void finish(Measured done, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_.emplace(anchor, done);
    if (open_.empty()) {
      document = done.node;
      return;
    }
    Open& parent = open_.back();
    parent.measured.size += done.size;
    parent.measured.height = std::max(parent.measured.height, done.height + 1);
    if (parent.measured.size > Tree::kMaxValues) {
      malformed("with its aliases written out, it holds more than ", Tree::kMaxValues, " values");
    }
    if (parent.is_map && parent.key == nullptr) {
      parent.key = done.node;
    } else {
      const std::string_view key = !parent.is_map             ? ""
                                   : parent.key->text.empty() ? "?"
                                                              : std::string_view(parent.key->text);
      parent.measured.node->entries.push_back({key, done.node});
      parent.key = nullptr;
    }
  }

  Tree& tree_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Measured> anchors_;
};

}  // namespace

// The first document that holds a map or a list: a recording of a ROS topic repeats it.
const Node& parse_yaml(std::string_view text, Tree& tree) {
  std::istringstream stream(standard_yaml(text));
  Builder builder(tree);
  try {
    YAML::Parser parser(stream);
    // Counted, because yaml-cpp finds empty documents without end in some broken text.
    for (int i = 0; i < 4 && parser.HandleNextDocument(builder); ++i) {
      if (!builder.document->entries.empty()) return *builder.document;
    }
  } catch (const YAML::Exception& error) {
    malformed("line ", error.mark.line + 1, ": it is not valid YAML or JSON (", quoted_excerpt(error.msg),
              ")");
  }
  return tree.add(1);
}

}  // namespace cudafft
