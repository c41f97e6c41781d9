// Two words are read from a file at the same time, each into a buffer
// of its own. They are printed while the kernel still has both buffers.
//
// Print "Saturn rings", and never block the thread. The two reads
// should still be under way together.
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
  orrery::print("{} {}", left.text(), right.text());
}

int main() {
  auto path = std::filesystem::temp_directory_path() /
              ("exercise-12-" + std::to_string(getpid()));
  orrery::run(look_up(path), {.clock = orrery::clock::simulated});
}
