#include "file_reads.hpp"

#include <fcntl.h>
#include <liburing.h>

#include <fstream>
#include <orrery/orrery.hpp>
#include <vector>

#include "host/files.hpp"

namespace bench::file_reads {
namespace {

orrery::task<> read_blocks(const orrery::file& from, errands& all) {
  block into;
  while (all.has_more()) {
    const std::uint64_t offset = all.next_offset();
    const std::size_t length =
        co_await from.read_at(offset, std::as_writable_bytes(std::span(&into, 1)));
    all.check(offset, into, length);
  }
}

std::uint64_t read_on(orrery::clock kind, std::uint64_t items, std::size_t depth) {
  errands all(items);
  const auto read_all = [&](orrery::scope& readers) -> orrery::task<> {
    orrery::file opened = co_await orrery::file::open(path());
    const orrery::file& from = readers.make<orrery::file>(std::move(opened));
    for (std::size_t count = 0; count < depth; ++count) readers.spawn(read_blocks(from, all));
  };
  orrery::run(orrery::with_scope(read_all), {.clock = kind});
  return all.done();
}

}  // namespace

const std::string& path() {
  static const orrery::host::temporary_folder scratch;
  static const std::string written = [] {
    std::string name = scratch / "blocks";
    std::ofstream out(name, std::ios::binary);
    for (block each; each.number < blocks_in_file; ++each.number)
      out.write(reinterpret_cast<const char*>(&each), sizeof each);
    return name;
  }();
  return written;
}

std::uint64_t with_orrery(std::uint64_t items, std::size_t depth) {
  return read_on(orrery::clock::real, items, depth);
}

// On the simulated clock no read takes the short way through the cache.
std::uint64_t with_orrery_ring_only(std::uint64_t items, std::size_t depth) {
  return read_on(orrery::clock::simulated, items, depth);
}

std::uint64_t with_liburing(std::uint64_t items, std::size_t depth) {
  struct reader {
    block into;
    std::uint64_t offset = 0;
  };
  const orrery::unique_descriptor from(::open(path().c_str(), O_RDONLY | O_CLOEXEC));
  io_uring ring{};
  if (const int result = io_uring_queue_init(static_cast<unsigned>(depth), &ring, 0); result < 0)
    throw std::system_error(-result, std::system_category(), "io_uring");
  errands all(items);
  std::size_t in_flight = 0;
  const auto start = [&](reader& idle) {
    if (!all.has_more()) return;
    idle.offset = all.next_offset();
    io_uring_sqe* entry = io_uring_get_sqe(&ring);
    io_uring_prep_read(entry, from.get(), &idle.into, sizeof(block), idle.offset);
    io_uring_sqe_set_data(entry, &idle);
    ++in_flight;
  };
  std::vector<reader> readers(depth);
  for (reader& each : readers) start(each);
  while (in_flight > 0) {
    io_uring_submit_and_wait(&ring, 1);
    for (io_uring_cqe* done = nullptr; io_uring_peek_cqe(&ring, &done) == 0; --in_flight) {
      auto& ended = *static_cast<reader*>(io_uring_cqe_get_data(done));
      all.check(ended.offset, ended.into, static_cast<std::size_t>(done->res));
      io_uring_cqe_seen(&ring, done);
      start(ended);
    }
  }
  io_uring_queue_exit(&ring);
  return all.done();
}

}  // namespace bench::file_reads
