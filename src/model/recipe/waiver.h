// A user's word that certain findings are accepted. An empty field matches every finding.
#pragma once

#include "base/error.h"
#include "model/check.h"

namespace rocroot {

struct Waiver {
  Check check{};
  std::string kind;  // of a breaking change
  std::string path;  // a glob
  std::string target;
  std::string subject;
  std::string reason;
  Where where;

  static void fields(auto& self, auto& field) {
    field("check", self.check);
    field.optional("kind", self.kind);
    field.optional("path", self.path);
    field.optional("target", self.target);
    field.optional("subject", self.subject);
    field("reason", self.reason);
  }
};

}  // namespace rocroot
