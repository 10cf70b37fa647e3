#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace cudafft {

// What the core throws. The text names the cause and is fit to show to a user.
class Error : public std::runtime_error {
 public:
  enum class Kind { settings, file, memory, device };

  template <class... Parts>
  explicit Error(Kind kind, const Parts&... parts) : std::runtime_error(join(parts...)), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  template <class... Parts>
  static std::string join(const Parts&... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    (text << ... << parts);
    return text.str();
  }

  Kind kind_;
};

}  // namespace cudafft
