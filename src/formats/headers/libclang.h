// libclang's C interface, loaded on first use. Linking to it would load all of LLVM at every start, which
// takes longer than most commands.
#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace rocroot {

// clang-format off
#define ROCROOT_LIBCLANG_FUNCTIONS(each)                                                                     \
  each(createIndex) each(disposeIndex) each(parseTranslationUnit2) each(disposeTranslationUnit)              \
  each(getClangVersion) each(getCString) each(disposeString) each(getTranslationUnitCursor)                  \
  each(visitChildren) each(getCursorSpelling) each(getCursorLocation) each(getCursorExtent)                  \
  each(getRangeStart) each(getRangeEnd) each(getExpansionLocation) each(getFileName) each(getIncludedFile)   \
  each(getNumDiagnostics) each(getDiagnostic) each(disposeDiagnostic) each(getDiagnosticSeverity)            \
  each(getDiagnosticLocation) each(getDiagnosticSpelling) each(getDiagnosticCategoryText)                    \
  each(getCursorType) each(getCanonicalType) each(getTypeSpelling) each(getTypeDeclaration)                  \
  each(getPointeeType) each(getElementType) each(getNumElements) each(getResultType) each(getNumArgTypes)    \
  each(getArgType) each(isFunctionTypeVariadic) each(isConstQualifiedType) each(Type_getSizeOf)              \
  each(Type_getAlignOf) each(Type_visitFields) each(Type_getNumTemplateArguments)                            \
  each(Type_getTemplateArgumentAsType) each(getTypedefDeclUnderlyingType) each(getEnumDeclIntegerType)       \
  each(getEnumConstantDeclValue) each(getEnumConstantDeclUnsignedValue) each(EnumDecl_isScoped)              \
  each(getCursorSemanticParent) each(getCursorReferenced) each(isCursorDefinition) \
  each(isInvalidDeclaration) each(isDeclaration) each(getCXXAccessSpecifier) each(getCursorLinkage)          \
  each(getCursorAvailability) each(CXXMethod_isVirtual) each(Cursor_isNull)       \
  each(Cursor_isAnonymous) each(Cursor_isInlineNamespace) each(Cursor_isFunctionInlined)                     \
  each(Cursor_getMangling) each(Cursor_getArgument) each(Cursor_getVarDeclInitializer)                       \
  each(Cursor_getOffsetOfField) each(getFieldDeclBitWidth) each(Cursor_isMacroFunctionLike)                  \
  each(Cursor_Evaluate) each(EvalResult_getKind) each(EvalResult_isUnsignedInt)                              \
  each(EvalResult_getAsUnsigned) each(EvalResult_getAsLongLong) each(EvalResult_getAsDouble)                 \
  each(EvalResult_getAsStr) each(EvalResult_dispose) each(tokenize) each(disposeTokens)                      \
  each(getTokenSpelling) each(getTokenKind) each(CXXConstructor_isCopyConstructor)                           \
  each(CXXConstructor_isMoveConstructor) each(getOverriddenCursors) each(disposeOverriddenCursors)  \
  each(CXXConstructor_isDefaultConstructor) each(CXXMethod_isConst) each(CXXMethod_isStatic)                 \
  each(CXXMethod_isDefaulted) each(CXXMethod_isCopyAssignmentOperator) each(CXXRecord_isAbstract)            \
  each(CXXMethod_isMoveAssignmentOperator) each(getCursorPrettyPrinted) each(getFileContents)
// clang-format on

// Each member is the function of the same name with "clang_" before it.
struct Libclang {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ROCROOT_DECLARE_FUNCTION(name) decltype(&clang_##name) name = nullptr;
  ROCROOT_LIBCLANG_FUNCTIONS(ROCROOT_DECLARE_FUNCTION)
#undef ROCROOT_DECLARE_FUNCTION
};

// Throws a ParserError if the library is not installed.
const Libclang& libclang();
// Where clang's own headers are, if the library is the one that came with rocroot. Any other finds its own.
std::optional<fs::path> bundled_resource_folder();

// Copies the text, and frees libclang's.
std::string take_text(CXString text);
std::string name_of_cursor(CXCursor cursor);
void for_each_child(CXCursor parent, const std::function<void(CXCursor)>& take);
void for_each_descendant(CXCursor parent, const std::function<void(CXCursor)>& take);
bool is_record_cursor(CXCursor cursor);
// A class template, or a partial specialization of one.
bool is_template_cursor(CXCursor cursor);
// Includes the unnamed field that holds an anonymous struct or union.
std::vector<CXCursor> fields_of_record(CXType record);

// Where something is written. What a macro expands to is placed where the macro is used.
struct SourceLine {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;  // in the file
};
SourceLine line_of(CXSourceLocation location);
SourceLine line_of(CXCursor cursor);

struct ParseError {
  SourceLine place;
  std::string message;
  bool is_error_directive = false;
};

// One source file, parsed with its macros and #include lines recorded and its function bodies skipped.
class ParsedSource {
 public:
  // Errors in the source do not stop the parse. Throws only if the parser itself fails.
  ParsedSource(const std::string& file_name, const std::string& text, const Strings& arguments);

  CXCursor root() const;
  std::vector<ParseError> errors() const;
  // The tokens that a cursor spans, without comments.
  Strings tokens_of(CXCursor cursor) const;
  std::string_view text_of(CXFile file) const;

 private:
  std::unique_ptr<void, void (*)(CXIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
};

}  // namespace rocroot
