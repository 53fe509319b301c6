// One HTTP GET through libcurl, with its redirects.
//
// Redirects are followed here and not by libcurl, which would send a custom header on to every host.
// Each hop gets the credentials of its own host and no others.
#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/url.h"
#include "model/source.h"

namespace rocroot {

// Why a request did not deliver.
struct Setback {
  std::string cause;
  bool worth_retrying = true;
  std::chrono::milliseconds asked_pause{};  // from Retry-After
};

// Keeps libcurl's handles, and so their connections, from one request to the next. It is for several threads.
class Connections {
 public:
  using Handle = std::unique_ptr<CURL, void (*)(CURL*)>;

  // Null if none is idle.
  Handle take();
  void give_back(Handle handle);

 private:
  std::mutex mutex_;
  std::vector<Handle> idle_;
};

class Request {
 public:
  struct Settings {
    std::string url;
    std::string range;  // such as "100-199" or "100-"; empty for the whole file
    bool may_leave_https = false;
    FetchOptions options;
    Connections* connections = nullptr;
    std::function<bool()> is_cancelled;
    // Gets the body of the last response, piece by piece. What it throws, perform() throws.
    std::function<void(std::string_view)> take;
  };

  explicit Request(Settings settings) : settings_(std::move(settings)) {}
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request();

  // Empty if a whole response came, with a status of 2xx.
  std::optional<Setback> perform();

  // These describe the latest response.
  long status() const;
  std::string header(const char* name) const;

 private:
  void prepare(const Url& url, const Url& first_url);
  void sign_in(const Url& url, const Url& first_url);
  void trust_certificates();
  std::optional<Setback> setback_of(CURLcode code, const Url& url) const;
  void set(CURLoption option, auto value) { curl_easy_setopt(curl_.get(), option, value); }
  template <class Value>
  Value info(CURLINFO what) const;
  static size_t on_bytes(char* data, size_t unit, size_t size, void* self);
  static int on_tick(void* self, curl_off_t total, curl_off_t done, curl_off_t to_send, curl_off_t sent);

  Settings settings_;
  std::chrono::steady_clock::time_point last_data_;
  std::exception_ptr failure_;
  std::array<char, CURL_ERROR_SIZE> message_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  Connections::Handle curl_{nullptr, curl_easy_cleanup};
};

}  // namespace rocroot
