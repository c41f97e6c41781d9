// One task from start to end: made lazily, started as a root, suspended, and given the values and
// exceptions of its children.
#include <orrery/orrery.hpp>

#include <stdexcept>
#include <string>
#include <utility>

using namespace std::chrono_literals;

orrery::task<int> read_number(std::string text) {
  co_await orrery::sleep_for(100ms);
  co_return std::stoi(text);
}

orrery::task<> report() {
  orrery::print("the task runs until its first wait");
  const int number = co_await read_number("42");
  orrery::print("a child gave {}", number);

  try {
    co_await read_number("forty-two");
  } catch (const std::invalid_argument&) {
    orrery::print("a child threw, and its parent caught it");
  }
}

int main() {
  orrery::scheduler scheduler;
  auto root = report();
  orrery::print("the task is made");
  std::move(root).start(scheduler);
  orrery::print("the task is ready");
  scheduler.run();
  orrery::print("no work is left");
}
