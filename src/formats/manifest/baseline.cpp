#include "formats/manifest/baseline.h"

#include "base/json.h"
#include "model/difference.h"
#include "model/verdict.h"

namespace rocroot {

Findings read_baseline(const fs::path& path) {
  constexpr uint64_t largest_report = uint64_t{1} << 30;
  const std::string context = printable(path.native()) + " is not a report saved with --format json";
  return with_context(context, [&] {
    const JsonDocument document(read_file(path, largest_report));
    check_format(document.root(), report_format);
    Findings findings;
    FieldReader{document.root()}("findings", findings);
    Differences changes;
    FieldReader{document.root()}.optional("changes", changes);
    for (const Difference& change : changes) {
      if (change.breaking && change.waived.empty()) findings.push_back(finding_of(change));
    }
    return findings;
  });
}

}  // namespace rocroot
