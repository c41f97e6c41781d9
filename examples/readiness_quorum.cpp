// A gate over descriptors: go on when any two of input, output and an alarm are ready.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <orrery/orrery.hpp>

using namespace std::chrono_literals;

orrery::task<> wait_for_two(int input, int output) {
  orrery::completion_set<4> set("readiness");
  auto can_read = set.start(orrery::readable(input));
  auto can_write = set.start(orrery::writable(output));
  auto alarm = set.start(orrery::sleep_for(50ms));
  auto quorum = set.start(orrery::gate::successes(2, can_read, can_write, alarm));
  while (quorum.is_active()) co_await set.wait_some();

  const orrery::batch ready = quorum.finish();
  orrery::print("ready:{}{}{}", ready.contains(can_read) ? " input" : "",
                ready.contains(can_write) ? " output" : "", ready.contains(alarm) ? " alarm" : "");

  // A gate cancels none of its members, so the third is still ours to end.
  co_await set.drain();
  can_read.consume();
  can_write.consume();
  alarm.consume();
}

orrery::task<> try_both() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::system_category());
  const orrery::unique_descriptor input(ends[0]);
  const orrery::unique_descriptor output(ends[1]);

  co_await wait_for_two(input.get(), output.get());
  if (::write(output.get(), "!", 1) != 1) throw std::system_error(errno, std::system_category());
  co_await wait_for_two(input.get(), output.get());
}

int main() {
  orrery::run(try_both());
}
