// Compares the signatures of a function.
#include "analysis/diff/api/api_change.h"
#include "base/containers.h"
#include "base/error.h"
#include "base/json.h"

namespace rocroot {
namespace {

struct CallFit {
  Fit fit = Fit::same;
  std::string summary;  // of the worst difference
};

std::string signature_of(const Declaration& function) {
  Strings parameters = function.written_parameters;
  if (function.is_variadic) parameters.emplace_back("...");
  return fmt::format("{} ({})", function.written, join(parameters));
}

CallFit fit_of_argument_count(const Declaration& was, const Declaration& now) {
  const size_t old_count = was.parameters.size();
  const size_t new_count = now.parameters.size();
  if (new_count - now.default_arguments > old_count) return {Fit::incompatible, "takes more arguments"};
  if (new_count < old_count && !now.is_variadic) return {Fit::incompatible, "takes fewer arguments"};
  if (new_count - now.default_arguments > old_count - was.default_arguments)
    return {Fit::incompatible, "lost a default argument"};
  if (was.is_variadic && !now.is_variadic) return {Fit::incompatible, "takes a fixed number of arguments"};
  // An old binary does not pass the default, so under one symbol the function reads garbage.
  const bool same_symbol = !was.symbol.empty() && was.symbol == now.symbol;
  if (new_count > old_count)
    return {same_symbol ? Fit::other_layout : Fit::harmless, "takes more arguments, with defaults"};
  return {};
}

CallFit fit_of_call(const TypeMatch& types, const Declaration& was, const Declaration& now) {
  CallFit worst = fit_of_argument_count(was, now);
  if (const std::string restriction = new_restriction(was, now); !restriction.empty())
    worst = {Fit::incompatible, restriction};
  const auto consider = [&](const char* verb, TypeUse before, TypeUse after, Fit fit) {
    if (fit > worst.fit) worst = {fit, fmt::format("{} {} for {}", verb, after.written, before.written)};
  };
  for (size_t i = 0; i < std::min(was.parameters.size(), now.parameters.size()); ++i) {
    const TypeUse before{was.parameters[i], was.written_parameters[i]};
    const TypeUse after{now.parameters[i], now.written_parameters[i]};
    consider("takes", before, after, types.fit(before, after, Flow::into_release));
  }
  const TypeUse before{was.type, was.written};
  const TypeUse after{now.type, now.written};
  const Fit result = types.fit(before, after, Flow::out_of_release);
  // No caller uses the result of a void function.
  consider("returns", before, after, was.type == "void" ? std::min(result, Fit::harmless) : result);
  return worst;
}

// A binary knows nothing of const or of default arguments.
bool passes_same_bits(const Declaration& was, const Declaration& now) {
  const auto plain_types = [](const Declaration& function) {
    return replace_all(function.type + "(" + join(function.parameters), " const", "");
  };
  return plain_types(was) == plain_types(now) && was.is_variadic == now.is_variadic;
}

}  // namespace

std::string new_restriction(const Declaration& was, const Declaration& now) {
  const Restriction* added =
      first_where(now.restrictions, [&](Restriction each) { return !contains(was.restrictions, each); });
  return added ? fmt::format("{} now", name_of(*added)) : "";
}

std::optional<ApiChange> compare_function(const ApiSides& sides, const Declaration& was,
                                          const Declarations& overloads) {
  const Declared* same_symbol =
      first_where(overloads, [&](Declared now) { return !was.symbol.empty() && now->symbol == was.symbol; });
  const Declaration* closest = nullptr;
  CallFit best;
  for (const Declared& now : same_symbol ? Declarations{*same_symbol} : overloads) {
    // A template, a macro or a pointer to a function may accept the same calls.
    if (now->kind != DeclarationKind::function && !now->is_tag()) return std::nullopt;
    if (now->is_unsure) return std::nullopt;
    if (now->is_tag()) continue;
    const CallFit call = fit_of_call(sides.types, was, *now);
    const bool is_its_successor = call.fit == best.fit && now->parameters == was.parameters;
    if (closest && call.fit >= best.fit && !is_its_successor) continue;
    closest = now.declaration;
    best = call;
  }
  if (!closest || best.fit == Fit::same) return std::nullopt;

  ApiChange found{.change = {.kind = DifferenceKind::api_changed,
                             .summary = best.summary,
                             .from = signature_of(was),
                             .to = signature_of(*closest)},
                  .harm = harm_of(best.fit)};
  // Under another symbol, old binaries either keep the old function or fail to load.
  if (!same_symbol && found.harm == Harm::other_layout) found.harm = Harm::none;
  if (same_symbol && !passes_same_bits(was, *closest)) found.symbol = was.symbol;
  return found;
}

}  // namespace rocroot
