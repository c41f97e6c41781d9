#include "orrery/io/file.hpp"

#include <fcntl.h>

#include "orrery/core/scheduler_core.hpp"

namespace orrery {
namespace {

int open_flags_for(file_mode mode) noexcept {
  switch (mode) {
    case file_mode::write: return O_WRONLY | O_CREAT | O_TRUNC;
    case file_mode::create: return O_RDWR | O_CREAT | O_EXCL;
    case file_mode::update: return O_RDWR;
    case file_mode::update_or_create: return O_RDWR | O_CREAT;
    case file_mode::read: break;
  }
  return O_RDONLY;
}

}  // namespace

file::open_operation file::open(std::filesystem::path path, file_mode mode,
                                std::filesystem::perms permissions, std::source_location site) {
  return {std::make_shared<detail::file_state>(std::move(path), site),
          open_flags_for(mode) | O_CLOEXEC | O_NOCTTY, static_cast<unsigned>(permissions)};
}

file::file(unique_descriptor opened, std::filesystem::path path, std::source_location site)
    : state_(std::make_shared<detail::file_state>(std::move(path), site)) {
  state_->adopt(std::move(opened));
}

file::~file() {
  if (state_) state_->mark_closed({});
}

bool file::uses_io_uring(std::source_location site) {
  return detail::has_ring(detail::running_task("uses_io_uring()", site).scheduler());
}

void file::open_operation::begin() {
  // The kernel would stop at the zero, and open some other file.
  if (state().path.native().find('\0') != std::string::npos)
    return fail_naming_path(std::make_error_code(std::errc::invalid_argument));
  submit({.what = detail::file_call::kind::open,
          .memory = state().path.c_str(),
          .flags = flags_,
          .permissions = permissions_});
}

// From here on a `file` owns the descriptor, so an open whose value nobody takes closes it.
void file::open_operation::completed(std::uint64_t descriptor) {
  state().adopt(unique_descriptor(static_cast<int>(descriptor)));
  opened_ = file(shared_state());
  publish_success();
}

void file::close_operation::begin() {
  state().is_closing = !state().has_one_operation();
  if (state().is_closing) return arm(state().closer);
  state().mark_closed(site());
  submit({.what = detail::file_call::kind::close});
  static_cast<void>(state().descriptor.release());  // it is gone even if the call reports an error
}

}  // namespace orrery
