#include "gst/readers/calibration/tree.hpp"

#include <charconv>

#include "gst/readers/npy.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

// A form that is recognised, by how it starts and what it holds, but not read.
struct Foreign {
  std::string_view start;
  std::string_view mark;
  const char* refusal;
  std::string_view other_mark = {};
};

constexpr const char* kPickle =
    "a Python pickle, which is never loaded, since that can run code. If you trust it, convert it: python3 "
    "-c "
    "\"import sys, numpy as n; d = n.load(sys.argv[1], allow_pickle=True); n.savez('camera.npz', **d) if "
    "isinstance(d, dict) else n.savez('camera.npz', *d)\" FILE";
constexpr const char* kOpenSfm =
    "OpenSfM's. Convert it: opensfm export_colmap DATASET, which writes cameras.txt";
constexpr const char* kLensfun =
    "a Lensfun database. Save the maps from lensfunpy's Modifier.apply_geometry_distortion(), and set map-x "
    "and map-y";
constexpr Foreign kForeign[] = {
    {"\x80", "", kPickle},
    {"", "multiarray\n_reconstruct\n", kPickle},
    {"(dp0\n", "", kPickle},
    {"MATLAB ", "MAT-file",
     "a MATLAB .mat file. Convert it in MATLAB: writelines(jsonencode(cameraParams), \"camera.json\")"},
    {"", "<lensdatabase", kLensfun},
    {"", "<distortion model=", kLensfun, "<maker>"},
    {"%", "\nfc = [", "from Bouguet's toolbox. Set camera-matrix to fc and then cc, and coefficients to kc",
     "\nkc = ["},
    {"", "\"intrinsicId\"",
     "Meshroom's. For radial3, set coefficients=\"<k1,k2,0,0,k3>\" from distortionParams, and camera-matrix "
     "in pixels"},
    {"", "\"projection_type\"", kOpenSfm, "\"focal\""},
    {"", "\"projection_type\"", kOpenSfm, "\"focal_x\""},
    {"", "cam_calib_file:", "vikit's pointer to an OCamCalib file. Set calibration to that file",
     "cam_model: Ocam"},
    {"", "[surface0]",
     "nvdewarper's. Set camera-matrix and coefficients, or lens-fov, and give each surface an element with "
     "its yaw, pitch, roll and fov"},
};

}  // namespace

Tree::Tree(std::string_view bytes) {
  check_size(bytes.size());
  if (bytes.starts_with(kNpyMagic) || bytes.starts_with("PK\3\4")) {
    root_ = &(bytes[0] == 'P' ? parse_npz : parse_npy)(bytes, *this);
    return;
  }
  const auto holds = [&](std::string_view mark) { return bytes.find(mark) != std::string_view::npos; };
  for (const Foreign& form : kForeign) {
    if (bytes.starts_with(form.start) && holds(form.mark) && holds(form.other_mark))
      malformed("it is ", form.refusal);
  }
  const std::string text = plain_lines(bytes);
  if (trimmed(text).empty()) malformed("it is empty");
  if (text.find('\0') != std::string::npos) {
    malformed(
        "it is not UTF-8 text, .npy or .npz: save UTF-16 as UTF-8, and COLMAP's cameras.bin as cameras.txt");
  }
  const auto parse = trimmed(text).starts_with('<') ? parse_xml
                     : is_colmap(text)              ? parse_colmap
                     : is_ini(text)                 ? parse_ini
                     : is_numbers(text)             ? parse_numbers
                                                    : parse_yaml;
  root_ = &parse(text, *this);
}

Node& Tree::add(int line, std::string_view text) {
  count(1);
  return nodes_.emplace_back(Node{std::string(text), {}, line});
}

Node& Tree::add(Node& parent, std::string_view key, int line, std::string_view text) {
  Node& node = add(line, text);
  parent.entries.push_back({key.empty() ? std::string_view() : add(line, key).text, &node});
  return node;
}

Node& Tree::add_numbers(Node& parent, std::string_view key, int line, std::span<const double> numbers) {
  Node& node = add(parent, key, line);
  for (const double number : numbers) {
    char digits[32];
    node.text.append(node.text.empty() ? "" : " ")
        .append(digits, std::to_chars(digits, std::end(digits), number).ptr);
  }
  return node;
}

void Tree::count(double values) {
  values_ += values;
  if (!(values_ <= kMaxValues))
    malformed("it holds more than ", kMaxValues,
              " values, arrays and aliases included: save the camera alone");
}

void Tree::check_size(size_t bytes) {
  if (bytes > kMaxBytes)
    malformed("a calibration may be ", kMaxBytes >> 20, " MB at most, unpacked: save the camera alone");
}

void Tree::check_depth(size_t depth, int line) {
  if (depth > kMaxDepth) malformed("line ", line, ": it is nested more than ", kMaxDepth, " deep");
}

}  // namespace cudafft
