// Hashes the bodies of inline functions and templates. The parser skips them, so they are found in the text.
#pragma once

#include "formats/headers/libclang.h"
#include "formats/headers/source_text.h"
#include "model/api/api.h"

namespace rocroot {

std::string hash_of_tokens(const auto& tokens) {
  std::string text;
  for (const std::string_view token : tokens) text.append(token).append(" ");
  return std::to_string(std::hash<std::string>()(text));
}

// Serves one parsed source.
class BodyReader {
 public:
  explicit BodyReader(const ParsedSource& source) : source_(source) {}

  // Adds the bodies that the cursor defines. Those of members go under the name of their class.
  void read(CXCursor cursor, Bodies& bodies);

 private:
  const ParsedSource& source_;
  std::map<CXFile, Tokens> tokens_;
};

}  // namespace rocroot
