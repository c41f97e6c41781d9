// finish(handle) is how a buffer comes back from its operation.
#include <orrery/orrery.hpp>

#include <unistd.h>
#include <filesystem>
#include <string>

orrery::task<> look_up(std::filesystem::path path) {
  auto notes =
      co_await orrery::file::open(path, orrery::file_mode::create);
  std::filesystem::remove(path);  // an open file needs no name
  co_await notes.write_all_at(0, std::string_view("Saturn has rings"));

  orrery::buffer_pool pages("pages", 64, 2);
  orrery::unique_buffer left = co_await pages.acquire();
  orrery::unique_buffer right = co_await pages.acquire();

  orrery::completion_set<2> disk("disk");
  auto first = disk.start(notes.read_exactly_at(0, left, 6));
  auto last = disk.start(notes.read_exactly_at(11, right, 5));
  co_await disk.wait_all();
  first.finish(left);
  last.finish(right);
  orrery::print("{} {}", left.text(), right.text());
}

int main() {
  auto path = std::filesystem::temp_directory_path() /
              ("exercise-12-" + std::to_string(getpid()));
  orrery::run(look_up(path), {.clock = orrery::clock::simulated});
}
