// What the benchmark hands to `orrery explore`.
#include "explored.hpp"

int main() {
  bench::run_bank();
}
