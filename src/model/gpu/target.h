// A target is a processor with optional features, as clang's --offload-arch takes it: gfx90a:xnack+.
#pragma once

#include <fmt/format.h>
#include <string>
#include <string_view>

#include "base/text.h"

namespace rocroot {

class Target {
 public:
  // No target in particular: the compiler's default.
  Target() = default;
  // Takes any text. parse_targets() is for what a user typed.
  explicit Target(std::string_view text);

  const std::string& str() const { return text_; }
  // A target is its name, so it can stand wherever text is wanted.
  operator const std::string&() const { return text_; }
  bool empty() const { return text_.empty(); }

  // "gfx90a" and {"xnack+"}, of gfx90a:xnack+.
  std::string_view processor() const { return std::string_view(text_).substr(0, processor_size_); }
  const Strings& features() const { return features_; }
  // Another processor with the same features.
  Target on_processor(std::string_view processor) const;
  // Whether the wildcard pattern matches it, with or without its features.
  bool matches(const std::string& pattern) const;

  bool operator==(const Target& other) const { return text_ == other.text_; }
  auto operator<=>(const Target& other) const { return text_ <=> other.text_; }

 private:
  std::string text_;
  size_t processor_size_ = 0;
  Strings features_;
};
using Targets = std::vector<Target>;

Strings target_names(const Targets& targets);
inline std::string join_targets(const Targets& targets, std::string_view separator = ", ") {
  return join(target_names(targets), separator);
}

// Targets as people type them: in any case, joined by commas or semicolons, with families such as
// gfx110X-all expanded. A processor needs only the right shape, not to be known.
Targets parse_targets(const Strings& typed);
// The names that TheRock may give a release for this GPU: "gfx1100", "gfx110X-all", "gfx110X-dgpu" and so on.
Strings family_names_of(const Target& target);
// The targets that any of the wildcard patterns match, with or without their features.
Targets select_targets(const Targets& targets, const Strings& patterns);

// The target itself, or for a generic one, the first GPU that it stands for. Throws if none is known.
Target real_gpu_for(const Target& target);

// Whether the HIP runtime would load code built for `code` on the GPU `target`.
bool code_runs_on(const Target& code, const Target& target);
// Whether any of the codes runs there. A generic target is also served if each of its members is.
bool is_served(const Targets& codes, const Target& target);
// The code that the runtime prefers on that GPU: for its own processor, and with the most features named.
// There may be two if the target leaves a mode open.
Targets closest_codes(const Targets& codes, const Target& target);
// Whether a GPU of this target could use the code in some mode. Errs towards yes: it decides what is kept.
bool code_is_relevant(const Target& code, const Target& target);

// The targets named in a path such as "gfx942/Kernels.so-000-gfx942-xnack-.hsaco" or "gfx90878.db".
// One that stands for several ends in X, as in "gfx11X".
Targets targets_in_name(std::string_view path);

}  // namespace rocroot

template <>
struct fmt::formatter<rocroot::Target> : fmt::formatter<std::string_view> {
  auto format(const rocroot::Target& target, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(target.str(), context);
  }
};
