// The few macros that the C++ tests are written with.
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>

namespace mdlshape::test {

bool add(const char* name, void (*body)());

// Each records a failure of the running test unless its condition holds.
void check(bool holds, const std::string& what, const char* file, int line);
void check_near(double actual, double expected, double tolerance, const char* what, const char* file,
                int line);

template <class Body>
bool is_refused(Body body) {
  try {
    body();
  } catch (const std::invalid_argument&) {
    return true;
  }
  return false;
}

}  // namespace mdlshape::test

#define TEST(name)                                                   \
  static void name();                                                \
  static const bool name##_added = mdlshape::test::add(#name, name); \
  static void name()
#define CHECK(...) mdlshape::test::check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_NEAR(actual, expected, tolerance) \
  mdlshape::test::check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define CHECK_REFUSED(...) CHECK(mdlshape::test::is_refused([&] { __VA_ARGS__; }))
