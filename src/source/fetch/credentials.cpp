#include "source/fetch/credentials.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/files.h"

namespace rocroot {
namespace {

std::string header_for(std::string_view secret) {
  const std::string_view name = before(secret, ": ");
  const bool is_header =
      has(secret, ": ") && all_of(name, [](char c) { return is_identifier_char(c) || c == '-'; });
  if (is_header) return std::string(secret);
  // "Basic …" and "Bearer …" name their own scheme.
  return fmt::format("Authorization: {}{}", has(secret, " ") ? "" : "Bearer ", secret);
}

// Takes the next word of a .netrc. One in double quotes may hold spaces and backslash escapes.
std::string take_netrc_word(std::string_view& rest) {
  constexpr std::string_view spaces = " \t\r\n";
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(spaces)));
  if (!rest.starts_with('"')) {
    std::string word(rest.substr(0, rest.find_first_of(spaces)));
    rest.remove_prefix(word.size());
    return word;
  }
  std::string word;
  size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    const bool is_escaped = rest[at] == '\\' && at + 1 < rest.size();
    if (is_escaped) ++at;
    const size_t control = is_escaped ? std::string_view("nrt").find(rest[at]) : std::string_view::npos;
    word += control == std::string_view::npos ? rest[at] : "\n\r\t"[control];
  }
  rest.remove_prefix(std::min(rest.size(), at + 1));
  return word;
}

// libcurl reads this file too, but cannot be told to pass over its `default` entry.
std::vector<Login> logins_in_netrc(const std::string& host_name) {
  constexpr uint64_t largest_netrc = 1 << 20;
  const auto home = environment("HOME");
  std::string text;
  try {
    if (home) text = replace_all(read_file(fs::path(*home) / ".netrc", largest_netrc), "\r\n", "\n");
  } catch (const Error&) {
    return {};
  }
  std::vector<Login> logins;
  bool is_for_host = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string keyword = lower(take_netrc_word(rest));
    if (keyword.starts_with('#')) {
      rest = after(rest, "\n");
    } else if (keyword == "macdef") {
      rest = after(rest, "\n\n");
    } else if (keyword == "machine" || keyword == "default") {
      is_for_host = keyword == "machine" && lower(take_netrc_word(rest)) == host_name;
      if (is_for_host) logins.emplace_back();
    } else if (keyword == "login" || keyword == "password" || keyword == "account") {
      const std::string value = take_netrc_word(rest);
      if (is_for_host && keyword == "login") logins.back().user = value;
      if (is_for_host && keyword == "password") logins.back().password = value;
    }
  }
  return logins;
}

// An entry of ~/.netrc names no scheme and no port, so a redirect must not take it to others.
bool may_use_netrc(const Url& url, const Url& first_url) {
  if (url.origin() == first_url.origin() || url.origin() == "https://" + url.host_name() + ":443")
    return true;
  const bool has_left_https = first_url.scheme == "https" && url.scheme != "https";
  return !has_left_https && url.host_name() != first_url.host_name();
}

}  // namespace

Strings headers_from_environment(const Url& url) {
  Strings headers;
  const std::string given = environment("ROCROOT_CREDENTIALS").value_or("");
  const auto lines = split(given, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = trim(lines[i]);
    if (line.empty()) continue;
    const std::string place(line.substr(0, line.find_first_of(" \t")));
    const std::string_view secret = trim(line.substr(place.size()));
    const auto host = parse_url(has(place, "://") ? place : "https://" + place);
    if (!host || secret.empty() || has(secret, "\r")) {
      fail("line {} of ROCROOT_CREDENTIALS must be a host, a space, and then a token or 'Header-Name: value'",
           i + 1);
    }
    if (host->origin() == url.origin()) headers.push_back(header_for(secret));
  }
  return headers;
}

std::optional<Login> login_for(const Url& url, const Url& first_url, const FetchOptions& options) {
  std::string typed = url.credentials;
  if (typed.empty() && url.origin() == first_url.origin()) typed = first_url.credentials;
  if (const std::string* given = lookup(options.logins, url.origin()); given && typed.empty()) typed = *given;
  const Login login{unescape_url_part(std::string(before(typed, ":"))),
                    unescape_url_part(std::string(after(typed, ":")))};
  if (!has(typed, ":") && may_use_netrc(url, first_url)) {
    for (const Login& entry : logins_in_netrc(url.host_name())) {
      if (typed.empty() || entry.user == login.user) return entry;
    }
  }
  return typed.empty() ? std::nullopt : std::optional(login);
}

}  // namespace rocroot
