// A calibration file's contents, whichever syntax it was written in.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cudafft {

struct Node {
  struct Entry {
    std::string_view key;  // empty in a list
    const Node* value;     // YAML's aliases share nodes
  };

  std::string text;
  std::vector<Entry> entries;
  int line = 0;  // 0 in a binary file
  // It runs to the end of the file with no closing bracket, so more may have been meant to follow.
  bool may_be_cut = false;
  // Its numbers were used. What is left unread afterwards is searched for keys that should have counted.
  mutable bool is_read = false;

  bool is_map() const { return !entries.empty() && !entries[0].key.empty(); }
  bool is_empty() const { return entries.empty() && text.empty(); }
};

// The text that stands for one of NumPy's object arrays.
inline constexpr std::string_view kPickled = "a pickled object";

class Tree {
 public:
  static constexpr size_t kMaxBytes = size_t{16} << 20;
  static constexpr int kMaxDepth = 64;
  // Counted with each alias written out, so that no walk of the tree can take longer than the file suggests.
  static constexpr size_t kMaxValues = 2'000'000;

  // Tells the syntaxes apart by their content. Throws with a line number.
  explicit Tree(std::string_view bytes);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  const Node& root() const { return *root_; }

  // For the parsers of each syntax.
  Node& add(int line, std::string_view text = {});
  Node& add(Node& parent, std::string_view key, int line, std::string_view text = {});
  Node& add_numbers(Node& parent, std::string_view key, int line, std::span<const double> numbers);
  void count(double values);
  static void check_size(size_t bytes);
  static void check_depth(size_t depth, int line);

 private:
  std::deque<Node> nodes_;
  const Node* root_ = nullptr;
  double values_ = 0;
};

const Node& parse_yaml(std::string_view text, Tree& tree);
const Node& parse_xml(std::string_view text, Tree& tree);
const Node& parse_ini(std::string_view text, Tree& tree);
const Node& parse_colmap(std::string_view text, Tree& tree);
const Node& parse_numbers(std::string_view text, Tree& tree);
const Node& parse_npy(std::string_view bytes, Tree& tree);
const Node& parse_npz(std::string_view bytes, Tree& tree);
// Rewrites, line for line, what YAML does not allow: the "%YAML:1.0" line, "key:value", "//" comments, stray
// backslashes and tabs. It drops tags, and refuses brackets that nest too deep, on which libyaml would spend
// quadratic time.
std::string standard_yaml(std::string_view text);
bool is_numbers(std::string_view text);
bool is_ini(std::string_view text);
bool is_colmap(std::string_view text);

}  // namespace cudafft
