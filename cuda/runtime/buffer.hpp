#pragma once

#include <cstddef>
#include <vector>

#include "cuda/runtime/device.hpp"

namespace cudafft {

// An array in a device's memory, uninitialised. It must not outlive the device.
template <class T, bool Pinned = false>
class Buffer {
 public:
  explicit Buffer(Device& device, size_t count = 0) : device_(device) { reserve(count); }
  Buffer(Buffer&& other) noexcept : device_(other.device_), data_(other.data_), count_(other.count_) {
    other.data_ = nullptr;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  // Grows only, and loses the contents when it does.
  void reserve(size_t count) {
    if (count <= count_) return;
    release();
    data_ = static_cast<T*>(device_.allocate(count * sizeof(T), Pinned));
    count_ = count;
  }

  void upload(const std::vector<T>& values) {
    reserve(values.size());
    device_.copy(data_, values.data(), values.size() * sizeof(T));
  }

  std::vector<T> download() const {
    std::vector<T> values(count_);
    device_.copy(values.data(), data_, count_ * sizeof(T));
    device_.synchronize();
    return values;
  }

  void zero() { device_.zero(data_, count_ * sizeof(T)); }

  T* data() const { return data_; }
  size_t size() const { return count_; }

 private:
  void release() noexcept {
    if (data_ != nullptr) device_.release(data_, count_ * sizeof(T), Pinned);
    data_ = nullptr;
    count_ = 0;
  }

  Device& device_;
  T* data_ = nullptr;
  size_t count_ = 0;
};

// Host memory that kernels can write; read it after `Device::synchronize`.
template <class T>
using PinnedBuffer = Buffer<T, true>;

}  // namespace cudafft
