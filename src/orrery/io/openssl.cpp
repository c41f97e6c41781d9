#include "orrery/io/openssl.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "orrery/core/errors.hpp"
#include "orrery/io/io_error.hpp"

namespace orrery::detail {
namespace {

owned<BIO, BIO_free> reader_of(const pem& source) {
  ERR_clear_error();
  return owned<BIO, BIO_free>(
      not_null(BIO_new_mem_buf(source.text().data(), static_cast<int>(source.text().size()))));
}

// OpenSSL's own would stop the whole scheduler to ask on the terminal.
int no_password(char* /*room*/, int /*size*/, int /*is_writing*/, void* was_asked) {
  if (was_asked != nullptr) *static_cast<bool*>(was_asked) = true;
  return -1;
}

[[noreturn]] void refuse_pem(const pem& source, std::string_view trouble) {
  ERR_clear_error();
  throw io_error(errc::tls_failed, fmt::format("{} {}", source.origin(), trouble));
}

}  // namespace

std::string take_openssl_reason() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

void require(bool has_worked, std::string_view doing) {
  if (!has_worked)
    throw io_error(errc::tls_failed, fmt::format("{}: {}", doing, take_openssl_reason()));
}

std::vector<owned<X509, X509_free>> certificates_in(const pem& source) {
  const auto reader = reader_of(source);
  std::vector<owned<X509, X509_free>> found;
  while (X509* next = PEM_read_bio_X509_AUX(reader.get(), nullptr, no_password, nullptr))
    found.emplace_back(next);
  // That no other begins is how OpenSSL says that it has reached the end.
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    refuse_pem(source, "holds a damaged certificate");
  if (found.empty()) refuse_pem(source, "holds no certificate in PEM form");
  ERR_clear_error();
  return found;
}

owned<EVP_PKEY, EVP_PKEY_free> key_in(const pem& source) {
  bool was_asked = false;
  owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(reader_of(source).get(), nullptr, no_password, &was_asked));
  if (key == nullptr)
    refuse_pem(source, was_asked ? "holds a key that needs a password"
                                 : "holds no private key in PEM form");
  ERR_clear_error();
  return key;
}

}  // namespace orrery::detail
