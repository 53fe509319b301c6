// Turns the declarations that libclang parsed into plain data.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "formats/headers/libclang.h"
#include "formats/headers/type_printer.h"
#include "model/api/api.h"

namespace rocroot {

// The value of a constant variable, or empty if the compiler cannot work it out.
std::string constant_value(CXCursor variable);

// Serves one parsed source.
class DeclarationReader {
 public:
  DeclarationReader(const std::vector<ParseError>& errors, bool is_gpu_compile);

  // Appends what the cursor declares: itself, and for a record or an enum also its public members.
  // `near_errors` says that its header includes one with errors, so that it must be checked for soundness.
  void read(CXCursor cursor, bool near_errors, std::vector<Declaration>& declarations);

  // After an error the parser goes on with a guess, such as `int` for an unknown type. A declaration is
  // sound if there is no error in it, nor in any declaration that it names.
  bool is_sound(CXCursor cursor);

  const std::string& type_of(CXCursor cursor) { return types_.text_of(libclang().getCursorType(cursor)); }

 private:
  Declaration read_variable(CXCursor cursor);
  Declaration read_function(CXCursor cursor);
  Strings public_bases_of(CXCursor record);
  Declaration read_alias(CXCursor cursor);
  Declaration read_tag(CXCursor cursor);
  Declaration read_enumerator(CXCursor cursor);
  void read_fields(CXType record, const RecordField& holder, std::vector<RecordField>& fields);
  bool holds_error(CXCursor cursor) const;

  bool is_gpu_compile_;
  TypePrinter types_;
  std::map<CXFile, std::set<unsigned>> error_lines_;
  std::unordered_map<const void*, bool> soundness_;  // by the address of the declaration
};

}  // namespace rocroot
