#include "base/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace rocroot {
namespace {

// The demangler recurses once for each character at worst, so a longer symbol could overflow the stack.
bool can_be_demangled(const std::string& symbol) {
  return symbol.starts_with("_Z") && symbol.size() < 16 << 10;
}

std::string taken_or(char* allocated, const std::string& otherwise) {
  const std::unique_ptr<char, void (*)(void*)> text(allocated, std::free);
  return text ? text.get() : otherwise;
}

}  // namespace

std::string demangled(const std::string& symbol) {
  return can_be_demangled(symbol) ? taken_or(llvm::itaniumDemangle(symbol), symbol) : symbol;
}

std::string function_name(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (!can_be_demangled(symbol) || demangler.partialDemangle(symbol.c_str())) return symbol;
  return taken_or(demangler.getFunctionName(nullptr, nullptr), symbol);
}

}  // namespace rocroot
