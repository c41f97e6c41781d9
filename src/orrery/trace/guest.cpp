#include "orrery/trace/guest.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <utility>

namespace orrery::trace {

std::optional<wire::request> guest::hear() {
  if (has_left) return {};
  const ssize_t count =
      ::recv(socket_, reinterpret_cast<char*>(&request_) + heard_, sizeof request_ - heard_, 0);
  if (count <= 0) {
    has_left = count == 0 || errno != EAGAIN;
    return {};
  }
  heard_ += static_cast<std::size_t>(count);
  if (heard_ < sizeof request_) return {};
  heard_ = 0;
  if (request_.magic != wire::request::mark || request_.action > wire::verb::choose) {
    refuse("it was sent something that is not a request");
    return {};
  }
  last_heard_ = clock::now();
  return request_;
}

void guest::tell(const wire::message& head, std::string_view body) {
  std::string bytes;
  wire::append(bytes, head, body);
  queue(std::make_shared<const std::string>(std::move(bytes)));
}

void guest::queue(std::shared_ptr<const std::string> messages) {
  if (messages->empty()) return;
  queued_ += messages->size();
  queue_.push_back(std::move(messages));
}

void guest::send_what_fits() {
  while (!queue_.empty()) {
    const std::string_view rest = std::string_view(*queue_.front()).substr(sent_);
    const ssize_t count = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0) {
      has_left = has_left || errno != EAGAIN;
      return;
    }
    sent_ += static_cast<std::size_t>(count);
    queued_ -= static_cast<std::size_t>(count);
    if (sent_ < queue_.front()->size()) return;
    sent_ = 0;
    queue_.pop_front();
  }
}

void guest::refuse(std::string_view reason) {
  tell({.about = wire::subject::refusal}, reason);
  send_what_fits();
  has_left = true;
}

}  // namespace orrery::trace
