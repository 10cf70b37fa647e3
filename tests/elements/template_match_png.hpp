// Writes PNG files of every colour type and depth; GStreamer's encoder makes only a few.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace cudafft::test {

struct Png {
  enum Type : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

  int width;
  int height;
  Type type = grey;
  int depth = 8;            // 8 or 16
  std::string chunks = {};  // those that come before the pixels

  static std::string big_endian(uint32_t value, int bytes = 4) {
    std::string text;
    while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
    return text;
  }

  static std::string chunk(const std::string& name, const std::string& data) {
    uint32_t crc = ~0U;
    for (const unsigned char byte : name + data) {
      crc ^= byte;
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xedb88320 : 0);
    }
    return big_endian(data.size()) + name + data + big_endian(~crc);
  }

  // `pixel` gives the channels in the file's order. They are stored uncompressed, and must be under 64 KB.
  std::string bytes(const std::function<std::vector<double>(int x, int y)>& pixel) const {
    std::string rows;
    for (int y = 0; y < height; ++y) {
      rows += '\0';
      for (int x = 0; x < width; ++x) {
        for (const double channel : pixel(x, y))
          rows += big_endian(static_cast<uint32_t>(channel), depth / 8);
      }
    }
    return with_rows(rows);
  }

  std::string with_rows(const std::string& rows) const {
    uint32_t sum = 1;
    uint32_t sum_of_sums = 0;
    for (const unsigned char byte : rows) {
      sum = (sum + byte) % 65521;
      sum_of_sums = (sum_of_sums + sum) % 65521;
    }
    const auto little_endian = [](size_t value) { return big_endian(value, 1) + big_endian(value >> 8, 1); };
    const std::string header = big_endian(width) + big_endian(height) + big_endian(depth, 1) +
                               static_cast<char>(type) + std::string(3, '\0');
    return "\x89PNG\r\n\x1a\n" + chunk("IHDR", header) + chunks +
           chunk("IDAT", "\x78\x01\x01" + little_endian(rows.size()) + little_endian(~rows.size()) + rows +
                             big_endian(sum_of_sums << 16 | sum)) +
           chunk("IEND", "");
  }
};

}  // namespace cudafft::test
