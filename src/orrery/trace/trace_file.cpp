#include "orrery/trace/trace_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "orrery/trace/file_format.hpp"

namespace orrery::trace {
namespace {

std::string last_error() {
  return std::generic_category().message(errno);
}

std::uint64_t whole_pages(std::uint64_t size) {
  const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  return (size + page - 1) / page * page;
}

}  // namespace

trace_file::trace_file(std::string path, std::uint64_t size_limit)
    : path_(std::move(path)),
      size_limit_(size_limit),
      descriptor_(
          ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0) throw std::runtime_error(last_error());
  // Growing a file past the process's own limit raises SIGXFSZ, which would end the program.
  rlimit allowed{};
  if (::getrlimit(RLIMIT_FSIZE, &allowed) == 0)
    size_limit_ = std::min<std::uint64_t>(size_limit_, allowed.rlim_cur);
  try {
    claim();
  } catch (...) {
    ::close(descriptor_);
    throw;
  }
}

void trace_file::claim() {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    throw std::runtime_error("it is not a regular file");
  }
  // A second writer would truncate the file under our mappings, which ends in SIGBUS.
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0)
    throw std::runtime_error("another program is recording to it");
  auto magic = file_magic;
  if (::pread(descriptor_, magic.data(), magic.size(), 0) < 0 || magic != file_magic) {
    throw std::runtime_error("it holds something other than a trace, which would be lost");
  }
  chunk_header first;
  if (::pread(descriptor_, &first, sizeof first, sizeof(file_header)) > 0 && is_notes(first)) {
    throw std::runtime_error("it holds a lecture's notes, which would be lost");
  }
  if (size_limit_ < sizeof(file_header)) throw std::runtime_error("the size limit leaves no room");
  const file_header header{.process = static_cast<std::uint32_t>(::getpid())};
  if (::fchmod(descriptor_, S_IRUSR | S_IWUSR) != 0 || ::ftruncate(descriptor_, 0) != 0 ||
      ::pwrite(descriptor_, &header, sizeof header, 0) != sizeof header) {
    throw std::runtime_error(last_error());
  }
}

trace_file::~trace_file() {
  ::close(descriptor_);
}

std::variant<trace_file::stretch, ending> trace_file::extend(std::size_t room) {
  const std::scoped_lock lock(mutex_);
  if (closed_) return ending::program_ended;
  const std::uint64_t offset = whole_pages(size_);
  const std::size_t skip = offset == 0 ? sizeof(file_header) : 0;
  const std::size_t size = whole_pages(skip + room);
  if (offset + size > size_limit_) {
    return give_up(ending::size_limit,
                   fmt::format("it has reached its limit of {} bytes", size_limit_));
  }
  // The space is taken now, so that a full disk is an error here and not a SIGBUS later.
  errno = ::posix_fallocate(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size));
  void* memory = errno != 0 ? MAP_FAILED
                            : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_,
                                     static_cast<off_t>(offset));
  if (memory == MAP_FAILED) return give_up(ending::write_failed, last_error());
  ::madvise(memory, size, MADV_DONTFORK);
  size_ = offset + size;
  return stretch{{static_cast<char*>(memory), size}, offset, skip};
}

ending trace_file::give_up(ending why, const std::string& reason) {
  closed_ = true;
  std::fputs(fmt::format("orrery: recording to {} stops here: {}.\n", path_, reason).c_str(),
             stderr);
  return why;
}

void trace_file::release(const stretch& done, std::size_t used) {
  ::munmap(done.mapping.data(), done.mapping.size());
  const std::scoped_lock lock(mutex_);
  if (!closed_ && done.offset + done.mapping.size() == size_ &&
      ::ftruncate(descriptor_, static_cast<off_t>(done.offset + used)) == 0) {
    size_ = done.offset + used;
  }
}

void trace_file::fill_with(std::string_view trace) const {
  if (trace.size() > size_limit_) throw std::runtime_error("the limit on file size is too low");
  for (std::size_t done = 0; done < trace.size();) {
    const ssize_t count =
        ::pwrite(descriptor_, trace.data() + done, trace.size() - done, static_cast<off_t>(done));
    if (count < 0) throw std::runtime_error(last_error());
    done += static_cast<std::size_t>(count);
  }
}

void trace_file::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  ::flock(descriptor_, LOCK_UN);
}

void trace_file::disown_in_child() const noexcept {
  ::close(descriptor_);
}

}  // namespace orrery::trace
