#include "tests/elements/harness.hpp"
