// What every test file includes. Cases named "gpu: ..." are skipped where there is no GPU.
#pragma once

#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS
#include <doctest/doctest.h>

#include <ostream>
#include <string>

#include "cuda/runtime/device.hpp"

namespace cudafft::test {

// A file under the folder that CUDAFFT_TEST_DATA names, such as "pictures/match_leds.png".
std::string outside_data(const std::string& name);
// Decorates a case that reads `outside_data`: it is skipped where that folder is absent.
doctest::skip needs_outside_data();

}  // namespace cudafft::test

// NOLINTBEGIN(bugprone-macro-parentheses): a title is joined to a literal, a parameter is a declaration.
#define CUDAFFT_ON_BOTH(body, title, parameter, cpu, gpu) \
  static void body(parameter);                            \
  TEST_CASE("cpu: " title) { body(cpu); }                 \
  TEST_CASE("gpu: " title) { body(gpu); }                 \
  static void body(parameter)

// A case for each back end, whose body sees `Device& device`. Decorators may follow the title.
#define DEVICE_TEST(title)                                                                                   \
  CUDAFFT_ON_BOTH(DOCTEST_ANONYMOUS(device_test_), title, cudafft::Device& device, *cudafft::Device::host(), \
                  *cudafft::Device::gpu())

// The same for elements: the body sees `const std::string& backend`, "cpu" or "cuda".
#define BACKEND_TEST(title) \
  CUDAFFT_ON_BOTH(DOCTEST_ANONYMOUS(backend_test_), title, const std::string& backend, "cpu", "cuda")

// A case that needs a GPU.
#define GPU_TEST(title) TEST_CASE("gpu: " title)
// NOLINTEND(bugprone-macro-parentheses)
