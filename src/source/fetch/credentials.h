// Finds the credentials that the user has given for one host. Nothing here is ever shown or stored.
#pragma once

#include "base/text.h"
#include "base/url.h"
#include "model/source.h"

namespace rocroot {

// The HTTP headers that $ROCROOT_CREDENTIALS gives for this URL's scheme, host and port. The variable names
// its own hosts, so a recipe cannot send a token elsewhere. Each of its lines is one of:
//
//     mirror.example.org TOKEN                  sent as "Authorization: Bearer TOKEN", over https
//     https://mirror.example.org:8443 NAME: VALUE
Strings headers_from_environment(const Url& url);

struct Login {
  std::string user;
  std::string password;
};

// The login for `url`, which redirects may have led to from `first_url`: the one in a URL of the same scheme,
// host and port, or else a `machine` entry of ~/.netrc. Its `default` entry would go to any host.
std::optional<Login> login_for(const Url& url, const Url& first_url, const FetchOptions& options);

}  // namespace rocroot
