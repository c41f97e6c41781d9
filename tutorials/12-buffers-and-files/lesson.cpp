// A buffer has one owner at a time, and sometimes that is the kernel.
#include <orrery/orrery.hpp>

#include <filesystem>
#include <string>

#include <unistd.h>

orrery::task<> take_notes(std::filesystem::path path) {
  orrery::buffer_pool pages("pages", 4096, 2);
  auto notes =
      co_await orrery::file::open(path, orrery::file_mode::create);
  std::filesystem::remove(path);  // an open file needs no name

  orrery::unique_buffer page = co_await pages.acquire();
  page.assign("Saturn has rings");
  co_await notes.write_all_at(0, page);

  orrery::completion_set<1> disk("disk");
  auto reading = disk.start(notes.read_at(11, page));
  orrery::print("vacant: {}", page.is_vacant());
  reading.cancel();
  orrery::print("active: {}", reading.is_active());

  co_await disk.drain();
  reading.finish(page);
  orrery::print("page: {}", page.text());
}

int main() {
  auto path = std::filesystem::temp_directory_path() /
              ("lesson-12-" + std::to_string(getpid()));
  orrery::run(take_notes(path), {.clock = orrery::clock::simulated});
}
