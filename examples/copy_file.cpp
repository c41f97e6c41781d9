// copy_file FROM TO: copies a file, with several reads and writes in flight.
//
// The copy is made under another name, and is renamed only once it is whole and on the disk. So
// after a failure or a Ctrl-C, TO is what it was before.
#include <orrery/orrery.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <utility>

namespace fs = std::filesystem;

constexpr std::size_t block_size = 1 << 20;
constexpr std::size_t blocks_in_flight = 4;

struct copy_job {
  orrery::file from;
  orrery::file to;
  std::uint64_t size = 0;
  std::uint64_t claimed = 0;  // the blocks below this offset are some task's
};

orrery::task<> copy_blocks(copy_job& job, orrery::unique_buffer block) {
  while (job.claimed < job.size) {
    const std::uint64_t offset = job.claimed;
    const std::size_t length = std::min<std::uint64_t>(block_size, job.size - offset);
    job.claimed += length;
    co_await job.from.read_exactly_at(offset, block, length);
    co_await job.to.write_all_at(offset, block);
  }
}

orrery::task<> copy_contents(copy_job& job) {
  orrery::buffer_pool blocks("blocks", block_size, blocks_in_flight);
  co_await orrery::with_scope("copiers", [&](orrery::scope& copiers) -> orrery::task<> {
    while (auto block = blocks.try_acquire()) copiers.spawn(copy_blocks(job, std::move(block)));
    co_return;
  });
  std::array<char, 1> beyond{};
  const std::size_t more = co_await job.from.read_at(job.size, beyond);
  if (more > 0) throw std::runtime_error("the file grew while it was being copied");
  co_await job.to.sync();
  co_await job.to.close();
}

orrery::task<> copy_safely(fs::path from, fs::path to) {
  copy_job job;
  job.from = co_await orrery::file::open(from);
  job.size = co_await job.from.size();
  const fs::perms permissions = fs::status(fs::exists(to) ? to : from).permissions();
  const fs::path draft = to.parent_path() / fmt::format(".copy_file-{}", ::getpid());
  job.to = co_await orrery::file::open(draft, orrery::file_mode::create, fs::perms{0600});
  try {
    co_await copy_contents(job);
    fs::permissions(draft, permissions & fs::perms::all);
    fs::rename(draft, to);
  } catch (...) {  // `cancelled` too
    fs::remove(draft);
    throw;
  }
  orrery::print("copied {} bytes", job.size);
}

// The file that is to be made or replaced, by its real name.
fs::path checked_target(const fs::path& from, fs::path to) {
  const auto refuse = [](const fs::path& path, const char* why) {
    throw std::runtime_error(fmt::format("\"{}\" {}", path.native(), why));
  };
  if (!fs::is_regular_file(from))
    refuse(from, fs::exists(from) ? "is not a regular file" : "does not exist");
  if (fs::is_directory(to)) to /= from.filename();
  if (!fs::exists(to)) {
    if (fs::is_symlink(to)) refuse(to, "is a link to nothing");
    if (!fs::is_directory(fs::absolute(to).parent_path())) refuse(to, "is in no existing folder");
    return to;
  }
  if (!fs::is_regular_file(to)) refuse(to, "is not a regular file");
  if (fs::equivalent(from, to)) refuse(to, "is the very file that is to be copied");
  if (::access(to.c_str(), W_OK) != 0) refuse(to, "is write-protected");
  return fs::canonical(to);
}

int main(int count, char** arguments) try {
  if (count != 3) throw std::runtime_error("usage: copy_file FROM TO");
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then an error like any other
  orrery::signal_set signals{SIGINT, SIGTERM, SIGHUP};
  const fs::path target = checked_target(arguments[1], arguments[2]);
  auto ended = orrery::run(orrery::race(copy_safely(arguments[1], target), signals.next()));
  if (ended.get<0>()) return 0;
  fmt::print(stderr, "copy_file: interrupted, and nothing was changed\n");
  return 128 + *ended.get<1>();
} catch (const std::exception& error) {
  fmt::print(stderr, "copy_file: {}\n", error.what());
  return 1;
}
