// Only the job is shielded. The wait for the next one can be cancelled.
#include <orrery/orrery.hpp>

#include <string>

using namespace std::chrono_literals;

orrery::task<> print_job(orrery::stream& line, std::string job) {
  co_await orrery::sleep_for(2s);
  co_await line.send_all("the " + job + "\n");
}

orrery::task<> take_jobs(orrery::stream_socket line) {
  orrery::buffered_reader jobs(line);
  for (std::string job; co_await jobs.read_line(job);)
    co_await orrery::shield(print_job(line, job));
}

orrery::task<> serve(orrery::stream_socket line) {
  co_await take_jobs(std::move(line));
}

orrery::task<> customer(orrery::stream_socket line, std::string name,
                        std::string jobs) {
  co_await line.send_all(jobs);
  orrery::buffered_reader replies(line);
  for (std::string reply; co_await replies.read_line(reply);)
    orrery::print("{} gets {}", name, reply);
  orrery::print("the shop hangs up on {}", name);
}

orrery::task<> for_at_most(std::chrono::seconds limit,
                           orrery::task<> work) {
  co_await orrery::race(std::move(work), orrery::sleep_for(limit));
}

orrery::task<> day() {
  auto [busy, desk_1] = orrery::socket_pair();
  auto [idle, desk_2] = orrery::socket_pair();
  co_await orrery::when_all(
      for_at_most(1s, serve(std::move(desk_1))),
      for_at_most(1s, serve(std::move(desk_2))),
      for_at_most(60s, customer(std::move(busy), "busy", "map\n")),
      for_at_most(60s, customer(std::move(idle), "idle", "")));
}

int main() {
  orrery::run(day(), {.clock = orrery::clock::simulated});
}
