#include "audit/audit.h"

namespace rocroot {

void check_links(Audit& audit) {
  using Status = Resolution::Status;
  const Tree& tree = audit.analysis.tree;
  const auto report = [&](const TreePath& link, std::string check, Severity severity, std::string_view what,
                          std::string hint) {
    const std::string& target = tree.at(link).target;
    audit.findings.push_back({.check = std::move(check),
                              .severity = severity,
                              .path = link.str(),
                              .message = fmt::format("{} -> {} {}", shown(link), printable(target), what),
                              .hint = std::move(hint),
                              .subject = target});
  };
  for (const TreePath& link : tree.links()) {
    const std::string& target = tree.at(link).target;
    const Status status = resolve(tree, link).status;
    if (status == Status::escapes || (target.starts_with('/') && words(target, "/.").empty())) {
      report(link, "link-escape", Severity::error, "leads out of the tree",
             "drop it with a remove step, or point it at a file of the tree with a link step");
    } else if (target.starts_with('/')) {
      report(link, "link-absolute", Severity::warning, "is absolute, so it does not move with the tree",
             "a build makes such a link relative when it names a file of the tree; otherwise use a link or "
             "remove step");
    } else if (status == Status::loop) {
      report(link, "link-loop", Severity::error, "never ends",
             "a build removes such a link unless a step made it");
    } else if (status == Status::dangling) {
      report(link, "link-dangling", audit.by_use(link), "leads nowhere",
             "a build repairs such a link when just one file can be meant, and otherwise removes it");
    }
  }
  for (const TreePath& link : directory_cycles(tree)) {
    const TreePath target = resolve(tree, link).path;
    report(link, "link-loop", Severity::error,
           target == link.parent() ? "points at its own folder" : "makes a directory cycle",
           "recursive globs (Bazel, find -L) fail on it; if the release already ships the link, remove the "
           "command that links it again");
  }
}

}  // namespace rocroot
