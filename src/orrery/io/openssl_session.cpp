#include "orrery/io/openssl_session.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "orrery/io/address.hpp"
#include "orrery/io/io_error.hpp"
#include "orrery/io/openssl.hpp"

namespace orrery::detail {
namespace {

using trace::security;

// OpenSSL goes on through records that hold no data for as long as the peer sends them.
constexpr int most_reads_in_a_call = 4;

std::string subject_of(const X509* certificate) {
  if (certificate == nullptr) return "";
  return text_written_by([&](BIO* out) {
    X509_NAME_print_ex(out, X509_get_subject_name(certificate), 0,
                       XN_FLAG_RFC2253 & ~static_cast<unsigned long>(ASN1_STRFLGS_ESC_MSB));
  });
}

class openssl_session final : public tls_session {
 public:
  openssl_session(stream_core& wire, const tls_context& context, std::string_view host)
      : wire_(&wire), ssl_(not_null(SSL_new(context.native_handle()))), host_(host) {
    BIO* bio = not_null(BIO_new(wire_method()));
    BIO_set_data(bio, this);
    SSL_set_bio(ssl_.get(), bio, bio);
    if (context.is_server()) {
      SSL_set_accept_state(ssl_.get());
    } else {
      SSL_set_connect_state(ssl_.get());
      expect_host();
    }
  }

  io_step handshake() override {
    if (security_ == security::secure) return {};
    return call(direction::send, [](std::size_t& /*count*/) { return 1; });
  }

  io_step receive(mutable_bytes room) override {
    return call(direction::receive, [&](std::size_t& count) {
      return SSL_read_ex(ssl_.get(), room.data(), room.size(), &count);
    });
  }

  io_step send(const_bytes bytes) override {
    return call(direction::send, [&](std::size_t& count) {
      return SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &count);
    });
  }

  // 0 means that ours has gone out and the peer's has not come, which is all that a half-close
  // needs.
  io_step send_close_notify() override {
    return call(direction::send,
                [this](std::size_t& /*count*/) { return SSL_shutdown(ssl_.get()) < 0 ? -1 : 1; });
  }

  [[nodiscard]] tls_details details() const override {
    const unsigned char* protocol = nullptr;
    unsigned protocol_size = 0;
    SSL_get0_alpn_selected(ssl_.get(), &protocol, &protocol_size);
    const char* name = SSL_get_servername(ssl_.get(), TLSEXT_NAMETYPE_host_name);
    return {SSL_get_version(ssl_.get()), SSL_CIPHER_get_name(SSL_get_current_cipher(ssl_.get())),
            std::string(protocol, protocol + protocol_size), name != nullptr ? name : "",
            subject_of(SSL_get0_peer_certificate(ssl_.get()))};
  }

 private:
  void expect_host() {
    X509_VERIFY_PARAM* checks = SSL_get0_param(ssl_.get());
    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    bool is_set = false;
    if (address::parse(host_, 0)) {
      // SNI is for names only.
      is_set = X509_VERIFY_PARAM_set1_ip_asc(checks, host_.substr(0, host_.find('%')).c_str()) == 1;
    } else if (!host_.starts_with('.') && host_.find('\0') == std::string::npos) {
      // OpenSSL would take a dot in front for "any host below this".
      if (host_.ends_with('.')) host_.pop_back();
      is_set = X509_VERIFY_PARAM_set1_host(checks, host_.data(), host_.size()) == 1 &&
               SSL_ctrl(ssl_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                        host_.data()) == 1;
    }
    ERR_clear_error();
    if (!is_set)
      throw io_error(errc::tls_failed,
                     fmt::format("\"{}\" is not the name of a host", host_.c_str()));
  }

  template <class Call>
  io_step call(direction way, Call make_call) {
    // After a fatal error OpenSSL must not be called again.
    if (failure_) return {0, {}, {}, failure_};
    if (way == direction::send && send_error_) return {0, {}, send_error_, {}};
    // SSL_get_error() would take what somebody else has left in this thread's queue for ours.
    if (ERR_peek_error() != 0) ERR_clear_error();
    wire_error_ = {};
    reads_ = 0;
    const trace::security before = security_;

    io_step step;
    // Left to SSL_read and SSL_write, a handshake whose write is blocked gets mixed up with theirs.
    int status = before == security::handshaking ? SSL_do_handshake(ssl_.get()) : 1;
    if (status > 0) {
      security_ = security::secure;
      status = make_call(step.count);
    }
    if (status <= 0) step = step_after(SSL_get_error(ssl_.get(), status), way);

    // This call may have read what the other direction's operation is waiting for, or have finished
    // its handshake for it. No edge will tell it so.
    if (reads_ > 0 || security_ != before) wire_->stir(readiness::readable);
    if (security_ != before) wire_->stir(readiness::writable);
    return step;
  }

  io_step step_after(int error, direction way) {
    if (error == SSL_ERROR_WANT_READ)
      return {0, readiness::readable, {}, {}, reads_ == most_reads_in_a_call};
    if (error == SSL_ERROR_WANT_WRITE) return {0, readiness::writable, {}, {}};
    const bool is_established = security_ == security::secure;
    if (error == SSL_ERROR_ZERO_RETURN && way == direction::receive && is_established) return {};
    if (wire_error_ && way == direction::send && is_established) {
      // What the peer sent before it went, perhaps an alert that says why, can still be read.
      ERR_clear_error();
      send_error_ = wire_error_;
      return {0, {}, send_error_, {}};
    }
    failure_ = explain_failure(error);
    security_ = security::failed;
    ERR_clear_error();
    return {0, {}, {}, failure_};
  }

  std::exception_ptr explain_failure(int error) const {
    const bool is_established = security_ == security::secure;
    if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
      const bool is_unknown = verdict == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
                              verdict == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN ||
                              verdict == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY;
      return failure(
          errc::certificate_refused,
          fmt::format("the certificate of {} was refused: {}{}",
                      host_.empty() ? "the client" : host_, X509_verify_cert_error_string(verdict),
                      is_unknown
                          ? ". To trust it, or its issuer, give that to the tls_context as a root"
                          : ""));
    }
    const bool was_cut = has_wire_ended_ || wire_error_ == std::errc::connection_reset ||
                         error == SSL_ERROR_ZERO_RETURN;
    if (was_cut) {
      return failure(
          errc::truncated,
          is_established
              ? "truncated: the TLS stream was cut without close_notify, so its end may be missing"
              : "truncated: the peer hung up in the middle of the TLS handshake");
    }
    if (wire_error_) return std::make_exception_ptr(std::system_error(wire_error_));
    const bool is_foreign =
        !is_established && ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER;
    return failure(errc::tls_failed,
                   fmt::format("{} failed: {}{}", is_established ? "TLS" : "the TLS handshake",
                               take_openssl_reason(),
                               is_foreign ? " (the peer may not speak TLS at all)" : ""));
  }

  // OpenSSL's own socket BIO uses write(), which raises SIGPIPE. This one goes through stream_core.

  static const BIO_METHOD* wire_method() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* made =
          not_null(BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "orrery"));
      BIO_meth_set_read_ex(made, [](BIO* bio, char* room, std::size_t size, std::size_t* count) {
        return of(bio).crossed(bio, direction::receive, of(bio).read_wire(std::span(room, size)),
                               *count);
      });
      BIO_meth_set_write_ex(
          made, [](BIO* bio, const char* bytes, std::size_t size, std::size_t* count) {
            return of(bio).crossed(bio, direction::send,
                                   of(bio).wire_->send_plain(std::span(bytes, size)), *count);
          });
      BIO_meth_set_ctrl(made, [](BIO* /*bio*/, int request, long /*number*/, void* /*data*/) {
        return request == BIO_CTRL_FLUSH ? 1L : 0L;
      });
      return made;
    }();
    return method;
  }

  static openssl_session& of(BIO* bio) { return *static_cast<openssl_session*>(BIO_get_data(bio)); }

  io_step read_wire(mutable_bytes room) {
    return reads_ < most_reads_in_a_call ? wire_->receive_plain(room)
                                         : io_step{0, readiness::readable, {}, {}};
  }

  // Puts what came of a system call in the terms of a BIO.
  int crossed(BIO* bio, direction way, const io_step& step, std::size_t& count) noexcept {
    const bool is_read = way == direction::receive;
    BIO_clear_retry_flags(bio);
    if (step.wait)
      BIO_set_flags(bio, BIO_FLAGS_SHOULD_RETRY | (is_read ? BIO_FLAGS_READ : BIO_FLAGS_WRITE));
    if (step.error) wire_error_ = step.error;
    count = step.count;
    if (count == 0) {
      has_wire_ended_ = has_wire_ended_ || (is_read && step.is_done());
      return 0;
    }
    if (is_read) ++reads_;
    if (trace::is_on() && security_ == security::handshaking) {
      if (turns_.empty() || turns_.back().first != way) turns_.emplace_back(way, 0);
      turns_.back().second += count;
    }
    return 1;
  }

  stream_core* wire_;
  owned<SSL, SSL_free> ssl_;
  std::string host_;
  std::exception_ptr failure_;
  std::error_code send_error_;
  std::error_code wire_error_;  // in the call in hand
  int reads_ = 0;               // in the call in hand
};

}  // namespace

std::unique_ptr<tls_session> make_tls_session(stream_core& wire, const tls_context& context,
                                              std::string_view host) {
  if (context.is_server() && !host.empty())
    throw usage_error(
        "a server's tls_context was given the name of a host. Only a client checks one.");
  if (!context.is_server() && host.empty()) {
    throw usage_error(
        "a TLS client needs the name of the host that it expects, or any valid certificate would "
        "do.\n"
        "  Pass it after the context: tls_stream(std::move(socket), context, \"example.org\"). See "
        "lesson 14.");
  }
  return std::make_unique<openssl_session>(wire, context, host);
}

}  // namespace orrery::detail
