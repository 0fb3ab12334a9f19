// Runs every test, or those whose names contain the first argument.
#include <iostream>
#include <sstream>
#include <utility>
#include <vector>

#include "tests/check.h"

namespace mdlshape::test {
namespace {

int failed_checks = 0;

std::vector<std::pair<std::string, void (*)()>>& all_tests() {
  static std::vector<std::pair<std::string, void (*)()>> tests;
  return tests;
}

}  // namespace

bool add(const char* name, void (*body)()) {
  all_tests().emplace_back(name, body);
  return true;
}

void check(bool holds, const std::string& what, const char* file, int line) {
  if (holds) return;
  ++failed_checks;
  std::cout << file << ":" << line << ": " << what << "\n";
}

void check_near(double actual, double expected, double tolerance, const char* what, const char* file,
                int line) {
  std::ostringstream message;
  message << what << " is " << actual << ", which misses " << expected << " by " << actual - expected;
  check(std::abs(actual - expected) <= tolerance, message.str(), file, line);
}

}  // namespace mdlshape::test

int main(int argc, char** argv) {
  using namespace mdlshape::test;
  int passed = 0, failed = 0;
  for (const auto& [name, body] : all_tests()) {
    if (argc > 1 && name.find(argv[1]) == std::string::npos) continue;
    failed_checks = 0;
    try {
      body();
    } catch (const std::exception& error) {
      check(false, error.what(), name.c_str(), 0);
    }
    if (failed_checks > 0) std::cout << "FAILED " << name << "\n";
    ++(failed_checks > 0 ? failed : passed);
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed > 0 || passed == 0;
}
