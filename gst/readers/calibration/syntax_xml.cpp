// XML, as OpenCV's FileStorage and Metashape write it.
#include <algorithm>
#include <pugixml.hpp>

#include "gst/readers/calibration/tree.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

class Converter {
 public:
  Converter(std::string_view text, Tree& tree) : text_(text), tree_(tree) {}

  // Offsets must come in order.
  int line_at(ptrdiff_t offset) {
    const size_t end = std::clamp<ptrdiff_t>(offset, counted_, text_.size());
    line_ += static_cast<int>(std::count(text_.begin() + counted_, text_.begin() + end, '\n'));
    counted_ = end;
    return line_;
  }

  void convert(const pugi::xml_node& element, Node& node, size_t depth) {
    Tree::check_depth(depth, node.line);
    for (const pugi::xml_attribute& attribute : element.attributes()) {
      if (element.text().empty() && std::string_view(attribute.name()) != "type_id")
        tree_.add(node, attribute.name(), node.line, attribute.value());
    }
    for (const pugi::xml_node& child : element.children()) {
      if (child.type() == pugi::node_element) {
        const std::string_view name = child.name();
        convert(child, tree_.add(node, name == "_" ? "" : name, line_at(child.offset_debug())), depth + 1);
      } else {
        node.text.append(node.text.empty() ? "" : " ").append(trimmed(child.value(), " \t\n\""));
      }
    }
  }

 private:
  std::string_view text_;
  Tree& tree_;
  size_t counted_ = 0;
  int line_ = 1;
};

}  // namespace

const Node& parse_xml(std::string_view text, Tree& tree) {
  Converter converter(text, tree);
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result)
    malformed("line ", converter.line_at(result.offset), ": it is not valid XML (", result.description(),
              ")");
  Node& root = tree.add(1);
  const pugi::xml_node top = document.document_element();
  converter.convert(top, root, 1);
  // Agisoft's first files, which only their outermost element tells apart, name no projection.
  if (std::string_view(top.name()) == "calibration" && !top.child("width").empty() &&
      !top.child("date").empty() && top.child("projection").empty())
    tree.add(root, "projection", 1, "frame");
  return root;
}

}  // namespace cudafft
