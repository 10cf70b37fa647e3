// YAML, OpenCV's dialect of it, and JSON.
#include <glib.h>
#include <yaml.h>

#include <algorithm>
#include <map>
#include <memory>

#include "gst/readers/calibration/tree.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

std::string text_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// It goes event by event, since yaml_parser_load() would build all of a file that is past a limit.
class Parser {
 public:
  Parser(std::string_view text, Tree& tree) : text_(text), tree_(tree) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { yaml_event_delete(&event_), yaml_parser_delete(&parser_); }

  // The first document that holds a map or a list: a recording of a ROS topic repeats it.
  const Node& document() {
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      next();
      const Node& root = value(0);
      if (root.entries.empty()) continue;
      for (Node* node : unclosed_) node->may_be_cut = true;
      return root;
    }
    return tree_.add(1);
  }

 private:
  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    const size_t line = parser_.error == YAML_READER_ERROR
                            ? std::ranges::count(text_.substr(0, parser_.problem_offset), '\n')
                            : parser_.problem_mark.line;
    malformed("line ", line + 1, ": it is not valid YAML or JSON (", parser_.problem, ")");
  }

  // What begins with the current event.
  const Node& value(size_t depth) {
    const int line = static_cast<int>(event_.start_mark.line) + 1;
    const auto& data = event_.data;
    unclosed_.clear();
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto known = anchors_.find(text_of(data.alias.anchor));
      if (known == anchors_.end())
        malformed("line ", line, ": an alias refers to nothing that ends before it");
      count_again(*known->second, depth, line);
      return *known->second;
    }
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const bool is_map = event_.type == YAML_MAPPING_START_EVENT;
    const std::string anchor = text_of(is_scalar ? data.scalar.anchor
                                       : is_map  ? data.mapping_start.anchor
                                                 : data.sequence_start.anchor);
    bool is_unclosed = is_scalar ? data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                       : is_map  ? data.mapping_start.style == YAML_BLOCK_MAPPING_STYLE
                                 : data.sequence_start.style == YAML_BLOCK_SEQUENCE_STYLE;
    Node& node = tree_.add(line, is_scalar ? text_of(data.scalar.value) : "");
    if (is_unclosed && (node.text == "null" || node.text == "~")) node.text.clear(), is_unclosed = false;
    if (!is_scalar) Tree::check_depth(depth + 1, line);
    while (!is_scalar && next() != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
      std::string_view key;
      if (is_map) key = value(depth + 1).text, next();
      node.entries.push_back({is_map && key.empty() ? "?" : key, &value(depth + 1)});
    }
    is_unclosed ? unclosed_.push_back(&node) : unclosed_.clear();
    if (!anchor.empty()) anchors_.insert_or_assign(anchor, &node);
    return node;
  }

  // Long texts weigh more, or an alias of one could be read a million times.
  void count_again(const Node& node, size_t depth, int line) {
    tree_.count(1 + static_cast<double>(node.text.size()) / 16);
    for (const Node::Entry& entry : node.entries) {
      Tree::check_depth(depth + 1, line);
      tree_.count(static_cast<double>(entry.key.size()) / 16);
      count_again(*entry.value, depth + 1, line);
    }
  }

  std::string_view text_;
  Tree& tree_;
  yaml_parser_t parser_;
  yaml_event_t event_{};
  std::map<std::string, const Node*> anchors_;
  std::vector<Node*> unclosed_;  // the values that have ended since the last token, with no bracket or quote
};

}  // namespace

const Node& parse_yaml(std::string_view text, Tree& tree) {
  // libyaml takes only UTF-8, and OpenCV writes dates in the system's code page.
  const std::unique_ptr<char, void (*)(void*)> valid(
      g_utf8_make_valid(text.data(), static_cast<gssize>(text.size())), g_free);
  return Parser(standard_yaml(valid.get()), tree).document();
}

}  // namespace cudafft
