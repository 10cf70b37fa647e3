// NumPy's .npy, and .npz, which is a zip archive of them.
#include <zip.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "gst/readers/calibration/spellings.hpp"
#include "gst/readers/npy.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

constexpr std::string_view kUnnamed = "arr_";

// Returns the bytes that follow the array.
std::string_view add_array(std::string_view bytes, std::string_view key, Node& root, Tree& tree) {
  constexpr double kLongestUseful = 64;
  const NpyHeader header(bytes);
  if (header.shape.size() > Tree::kMaxDepth)
    malformed("an array is nested more than ", Tree::kMaxDepth, " deep");
  tree.count(header.count);
  const std::string_view data = bytes.substr(header.data_start);
  const double size = header.kind == 'O' ? 0 : header.count * static_cast<double>(header.item_size);
  if (static_cast<double>(data.size()) < size) malformed("it is cut short");
  // Four views' rvecs are twelve numbers, but no list of coefficients.
  const bool is_table =
      header.count <= 14 && header.count != 9 && std::ranges::count(header.shape, header.count) == 0;
  if (header.count == 1 && (header.kind == 'U' || header.kind == 'S')) {
    std::erase(tree.add(root, key, 0, data.substr(0, header.item_size)).text, '\0');
  } else if (!header.holds_numbers() || header.count > kLongestUseful ||
             (is_table && key.starts_with(kUnnamed))) {
    tree.add(root, key, 0, header.kind == 'O' ? kPickled : "unusable");
  } else {
    std::vector<double> numbers(static_cast<size_t>(header.count));
    const size_t rows =
        header.by_columns && header.shape.size() == 2 ? static_cast<size_t>(header.shape[0]) : 1;
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers[i % rows * (numbers.size() / rows) + i / rows] = header.number_at(&data[i * header.item_size]);
    tree.add_numbers(root, key, 0, numbers);
  }
  return data.substr(static_cast<size_t>(size));
}

// Scripts name their arrays freely, or not at all. This names those that can only be the lens's.
const Node& named_by_look(Node& root) {
  const Fields arrays = fields_of(root);
  std::vector<size_t> matrices;
  std::vector<size_t> lists;
  bool is_named = false;
  for (size_t i = 0; i < root.entries.size(); ++i) {
    const Field& array = arrays.fields[i];
    const std::vector<double> v = array.any_numbers();
    const bool has_name = !array.key.starts_with(kUnnamed);
    const bool is_whole =
        std::ranges::all_of(v, [](double x) { return x == std::floor(x); }) && any_nonzero(v);
    is_named |= has_name;
    // A rotation with a name may belong to an eye with one.
    if (array.looks_like_camera_matrix() || (has_name && v.size() == 9 && v[0] <= 1)) matrices.push_back(i);
    if (is_length_of_coefficients(v.size()) &&
        (has_name ? mentions(array.name, "dis dst coe kc dc") : !is_whole))
      lists.push_back(i);
    if (!has_name && is_whole && v.size() == 2) root.entries[i].key = "unnamed size";
  }
  // Of K, D and a new K, the lens's is the one before its coefficients.
  if (!is_named && lists.size() == 1 && std::ranges::count(matrices, lists[0] - 1) == 1)
    matrices = {lists[0] - 1};
  if (!is_named && (matrices.size() > 1 || lists.size() > 1))
    malformed("its arrays have no names, and more than one could be the lens's: numpy.savez(file, K=K, D=D)");
  // Half a renaming would part K_rgb from dist_rgb.
  const bool has_matrix = arrays.has(spelling::kCameraMatrix) || arrays.has(spelling::kFocalX);
  const bool has_list = arrays.has(spelling::kCoefficients);
  const bool finds_matrix =
      !has_matrix && matrices.size() == 1 && arrays.fields[matrices[0]].looks_like_camera_matrix();
  const bool finds_list = !has_list && matrices.size() <= 1 && lists.size() == 1;
  if (finds_matrix && (finds_list || has_list || !is_named)) root.entries[matrices[0]].key = "camera_matrix";
  if (finds_list && (finds_matrix || has_matrix || matrices.empty()))
    root.entries[lists[0]].key = "coefficients";
  return root;
}

}  // namespace

// numpy.save may be called several times on one open file.
const Node& parse_npy(std::string_view bytes, Tree& tree) {
  Node& root = tree.add(0);
  while (bytes.starts_with(kNpyMagic))
    bytes = add_array(bytes, std::string(kUnnamed) + std::to_string(root.entries.size()), root, tree);
  return named_by_look(root);
}

const Node& parse_npz(std::string_view bytes, Tree& tree) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open_from_source(source, ZIP_RDONLY, nullptr),
                                                         zip_discard);
  if (!archive) {
    zip_source_free(source);
    malformed("it is a zip archive, as .npz is, but damaged or cut short");
  }
  Node& root = tree.add(0);
  size_t unpacked = 0;
  zip_stat_t member;
  for (zip_uint64_t i = 0; zip_stat_index(archive.get(), i, 0, &member) == 0; ++i) {
    Tree::check_size(member.size);
    Tree::check_size(unpacked += member.size);
    const std::string_view name = member.name == nullptr ? "" : member.name;
    if (!name.ends_with(".npy")) continue;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive.get(), i, 0),
                                                                 zip_fclose);
    // Asking for a byte more checks the stated size, and makes the library check the CRC.
    std::string array(member.size + 1, '\0');
    const zip_int64_t size = file ? zip_fread(file.get(), array.data(), array.size()) : -1;
    naming(quoted_excerpt(name), [&] {
      if (size != static_cast<zip_int64_t>(member.size) || zip_fread(file.get(), &array.back(), 1) != 0 ||
          !array.starts_with(kNpyMagic))
        malformed("it is damaged or encrypted");
      array.pop_back();
      add_array(array, name.substr(0, name.size() - 4), root, tree);
    });
  }
  return named_by_look(root);
}

}  // namespace cudafft
