// Starting tasks from ordinary code: an async_scope owns them, and is joined before it goes.
#include <orrery/orrery.hpp>

#include <chrono>
#include <string>

using namespace std::chrono_literals;

orrery::task<> job(std::string name, std::chrono::seconds length) {
  co_await orrery::sleep_for(length);
  orrery::print("{} is done", name);
}

int main() {
  orrery::scheduler scheduler;
  orrery::async_scope jobs(scheduler, "jobs");
  jobs.spawn(job("index", 2s));
  jobs.spawn(job("report", 1s));
  jobs.spawn(job("backup", 3s));

  scheduler.run();
  orrery::run(jobs.join());
  orrery::print("all jobs are joined");
}
