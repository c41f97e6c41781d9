// One co_await, to follow from the call to the resume.
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> nap() {
  auto alarm = orrery::sleep_for(1s);
  orrery::print("before");
  co_await alarm;
  orrery::print("after");
}

int main() {
  orrery::run(nap(), {.clock = orrery::clock::simulated});
}
