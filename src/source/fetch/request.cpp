#include "source/fetch/request.h"

#include <unistd.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "source/fetch/credentials.h"

namespace rocroot {
namespace {

constexpr int most_redirects = 10;

bool is_passing_trouble(CURLcode code) {
  constexpr std::array lasting{CURLE_UNSUPPORTED_PROTOCOL, CURLE_URL_MALFORMAT,
                               CURLE_PEER_FAILED_VERIFICATION, CURLE_SSL_CACERT_BADFILE};
  return !contains(lasting, code);
}

bool is_redirect(long status) { return status >= 300 && status < 400; }

}  // namespace

Connections::Handle Connections::take() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return {nullptr, curl_easy_cleanup};
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

void Connections::give_back(Handle handle) {
  curl_easy_reset(handle.get());
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(handle));
}

Request::~Request() {
  if (curl_ && settings_.connections) settings_.connections->give_back(std::move(curl_));
}

template <class Value>
Value Request::info(CURLINFO what) const {
  Value value{};
  curl_easy_getinfo(curl_.get(), what, &value);
  return value;
}

long Request::status() const { return info<long>(CURLINFO_RESPONSE_CODE); }

std::string Request::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

std::optional<Setback> Request::perform() {
  const auto first_url = parse_url(settings_.url);
  if (!first_url)
    return Setback{"this is not a valid URL; in a password, write / as %2F, ? as %3F and # as %23", false};
  Url url = *first_url;
  // S3 reads a bare plus, as in a version 10.1.0+bkc.20260814, as a space.
  url.path = replace_all(url.path, "+", "%2B");
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    prepare(url, *first_url);
    const CURLcode code = curl_easy_perform(curl_.get());
    if (failure_) std::rethrow_exception(failure_);
    check_interrupt();
    if (code != CURLE_OK || !is_redirect(status())) return setback_of(code, url);

    const char* location = info<char*>(CURLINFO_REDIRECT_URL);
    const auto next = parse_url(location ? location : "");
    if (!next) return Setback{fmt::format("HTTP {} with nowhere to go", status()), false};
    if (url.scheme == "https" && next->scheme != "https" && !settings_.may_leave_https)
      return Setback{"it redirects from https to http, which is followed only for a pinned file", false};
    url = *next;
  }
  return Setback{fmt::format("more than {} redirects", most_redirects), false};
}

void Request::prepare(const Url& url, const Url& first_url) {
  if (!curl_ && settings_.connections) curl_ = settings_.connections->take();
  if (!curl_) curl_.reset(curl_easy_init());
  if (!curl_) fail("libcurl cannot start");
  curl_easy_reset(curl_.get());
  message_.fill('\0');
  last_data_ = std::chrono::steady_clock::now();
  set(CURLOPT_URL, replace_all(url.str(), " ", "%20").c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "rocroot");
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(settings_.options.stall_timeout.count()));
  set(CURLOPT_BUFFERSIZE, 512L << 10);
  set(CURLOPT_ERRORBUFFER, message_.data());
  set(CURLOPT_WRITEFUNCTION, &on_bytes);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, &on_tick);
  set(CURLOPT_XFERINFODATA, this);
  if (!settings_.range.empty()) set(CURLOPT_RANGE, settings_.range.c_str());
  trust_certificates();
  sign_in(url, first_url);
}

void Request::sign_in(const Url& url, const Url& first_url) {
  headers_.reset();
  for (const std::string& line : headers_from_environment(url))
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
  set(CURLOPT_HTTPHEADER, headers_.get());

  if (const std::optional<Login> login = login_for(url, first_url, settings_.options)) {
    set(CURLOPT_USERNAME, login->user.c_str());
    set(CURLOPT_PASSWORD, login->password.c_str());
  }
}

// The variables are those that the curl program reads, in its order. libcurl itself reads none.
void Request::trust_certificates() {
  if (const auto bundle = environment("CURL_CA_BUNDLE")) {
    set(CURLOPT_CAINFO, bundle->c_str());
    return;
  }
  if (const auto folder = environment("SSL_CERT_DIR")) set(CURLOPT_CAPATH, folder->c_str());
  if (const auto bundle = environment("SSL_CERT_FILE")) {
    set(CURLOPT_CAINFO, bundle->c_str());
    return;
  }
  // A libcurl that was built on another distribution looks for the system's bundle in the wrong place.
  const auto is_readable = [](const char* path) { return path && access(path, R_OK) == 0; };
  if (is_readable(info<char*>(CURLINFO_CAINFO))) return;
  constexpr std::array usual_bundles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                     "/etc/ssl/ca-bundle.pem"};
  if (const auto* bundle = first_where(usual_bundles, is_readable)) set(CURLOPT_CAINFO, *bundle);
}

std::optional<Setback> Request::setback_of(CURLcode code, const Url& url) const {
  constexpr curl_off_t longest_asked_pause = 3600;
  if (code == CURLE_OK) return std::nullopt;
  if (code == CURLE_ABORTED_BY_CALLBACK)
    return Setback{fmt::format("stalled: no data for {} s", settings_.options.stall_timeout.count())};
  if (code == CURLE_HTTP_RETURNED_ERROR) {
    const auto asked = std::clamp<curl_off_t>(info<curl_off_t>(CURLINFO_RETRY_AFTER), 0, longest_asked_pause);
    const bool is_passing = status() == 408 || status() == 429 || status() >= 500;
    return Setback{fmt::format("HTTP {}", status()), is_passing, std::chrono::seconds(asked)};
  }
  // libcurl's full message names the host, which in a mistyped URL is a piece of the password.
  const bool may_name_host = has(redact_url(url.str()), url.host);
  // For a mistyped proxy it quotes the whole variable, with any password.
  const bool has_message = message_[0] != '\0' && may_name_host && code != CURLE_COULDNT_RESOLVE_PROXY;
  return Setback{has_message ? message_.data() : curl_easy_strerror(code), is_passing_trouble(code)};
}

size_t Request::on_bytes(char* data, size_t /*unit*/, size_t size, void* self) {
  auto& request = *static_cast<Request*>(self);
  // The body of a redirect does not count as data, so an endless one runs into the stall timeout.
  if (is_redirect(request.status())) return size;
  try {
    request.settings_.take({data, size});
    request.last_data_ = std::chrono::steady_clock::now();
    return size;
  } catch (...) {
    request.failure_ = std::current_exception();
    return 0;
  }
}

int Request::on_tick(void* self, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*to_send*/,
                     curl_off_t /*sent*/) {
  const auto& request = *static_cast<Request*>(self);
  const bool stalled =
      std::chrono::steady_clock::now() - request.last_data_ > request.settings_.options.stall_timeout;
  const bool must_stop = stalled || request.settings_.is_cancelled() || pending_interrupt() != 0;
  return must_stop ? 1 : 0;
}

}  // namespace rocroot
