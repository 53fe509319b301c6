// Finds and loads libclang, and wraps its handles and callbacks for C++.
#include "formats/headers/libclang.h"

#include <dlfcn.h>

#include <csignal>
#include <future>
#include <span>

#include "base/files.h"
#include "formats/headers/parser_error.h"

namespace rocroot {
namespace {

constexpr const char* bundled_libclang = "libclang-rocroot.so";
constexpr int oldest_libclang = 16;  // earlier ones do not name `typedef struct {…} name` after its typedef
constexpr int newest_libclang = 30;

// rocroot's own download brings one, which is tried first. Debian and Ubuntu put the version before ".so",
// and other systems after it.
Strings libclang_names() {
  if (const auto chosen = environment("ROCROOT_LIBCLANG")) return {*chosen};
  Strings names{bundled_libclang};
  for (int version = newest_libclang; version >= oldest_libclang; --version) {
    names.push_back(fmt::format("libclang-{0}.so.{0}", version));
    names.push_back(fmt::format("libclang.so.{}.1", version));
    names.push_back(fmt::format("libclang.so.{}", version));
  }
  return names;
}

void* open_libclang() {
  for (const std::string& name : libclang_names()) {
    if (void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  }
  throw ParserError(fmt::format(
      "libclang {} or later was not found; install libclang1-19, or set ROCROOT_LIBCLANG to its path",
      oldest_libclang));
}

template <class Function>
void find_function(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (!function)
    throw ParserError(
        fmt::format("libclang has no {}; version {} or later is needed", name, oldest_libclang));
}

Libclang load_libclang() {
  void* library = open_libclang();
  Libclang functions;
#define ROCROOT_FIND_FUNCTION(name) find_function(library, "clang_" #name, functions.name);
  ROCROOT_LIBCLANG_FUNCTIONS(ROCROOT_FIND_FUNCTION)
#undef ROCROOT_FIND_FUNCTION
  // The first index sets up LLVM, which two threads must not do at once. It also takes over the signals of a
  // crash, of which base/interrupt.cpp needs SIGBUS back.
  struct sigaction own_bus_handler {};
  sigaction(SIGBUS, nullptr, &own_bus_handler);
  functions.disposeIndex(functions.createIndex(0, 0));
  sigaction(SIGBUS, &own_bus_handler, nullptr);
  return functions;
}

template <CXChildVisitResult next>
void visit_cursors(CXCursor parent, std::function<void(CXCursor)> take) {
  const auto visitor = [](CXCursor cursor, CXCursor /*parent*/, CXClientData data) {
    (*static_cast<std::function<void(CXCursor)>*>(data))(cursor);
    return next;
  };
  libclang().visitChildren(parent, visitor, &take);
}

}  // namespace

const Libclang& libclang() {
  // The future keeps a failure too, so that the search is made once however many threads ask.
  static const std::shared_future<Libclang> functions = std::async(std::launch::deferred, load_libclang);
  return functions.get();
}

std::optional<fs::path> bundled_resource_folder() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(libclang().createIndex), &library) == 0) return std::nullopt;
  std::error_code no_such_folder;
  const fs::path versions = fs::path(library.dli_fname).parent_path() / "clang";
  const bool is_bundled = fs::path(library.dli_fname).filename() == bundled_libclang;
  const fs::directory_iterator version(versions, no_such_folder);
  if (!is_bundled || version == fs::directory_iterator()) return std::nullopt;
  return version->path();
}

std::string take_text(CXString text) {
  const char* characters = libclang().getCString(text);
  std::string copy = characters ? characters : "";
  libclang().disposeString(text);
  return copy;
}

std::string name_of_cursor(CXCursor cursor) { return take_text(libclang().getCursorSpelling(cursor)); }

void for_each_child(CXCursor parent, const std::function<void(CXCursor)>& take) {
  visit_cursors<CXChildVisit_Continue>(parent, take);
}

void for_each_descendant(CXCursor parent, const std::function<void(CXCursor)>& take) {
  visit_cursors<CXChildVisit_Recurse>(parent, take);
}

bool is_record_cursor(CXCursor cursor) {
  return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
         cursor.kind == CXCursor_UnionDecl;
}

bool is_template_cursor(CXCursor cursor) {
  return cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

std::vector<CXCursor> fields_of_record(CXType record) {
  std::vector<CXCursor> fields;
  const auto visitor = [](CXCursor field, CXClientData data) {
    static_cast<std::vector<CXCursor>*>(data)->push_back(field);
    return CXVisit_Continue;
  };
  libclang().Type_visitFields(record, visitor, &fields);
  return fields;
}

SourceLine line_of(CXSourceLocation location) {
  SourceLine place;
  libclang().getExpansionLocation(location, &place.file, &place.line, nullptr, &place.offset);
  return place;
}

SourceLine line_of(CXCursor cursor) { return line_of(libclang().getCursorLocation(cursor)); }

ParsedSource::ParsedSource(const std::string& file_name, const std::string& text, const Strings& arguments)
    : index_(libclang().createIndex(0, 0), libclang().disposeIndex),
      unit_(nullptr, libclang().disposeTranslationUnit) {
  std::vector<const char*> argv;
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  CXUnsavedFile source{file_name.c_str(), text.data(), text.size()};
  const unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing |
                           CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_Incomplete |
                           CXTranslationUnit_VisitImplicitAttributes;
  CXTranslationUnit unit = nullptr;
  const CXErrorCode status =
      libclang().parseTranslationUnit2(index_.get(), file_name.c_str(), argv.data(),
                                       static_cast<int>(argv.size()), &source, 1, options, &unit);
  unit_.reset(unit);
  if (status == CXError_Crashed) throw ParserError("libclang crashed while reading the headers");
  if (status != CXError_Success) throw ParserError("libclang could not start on the headers");
}

CXCursor ParsedSource::root() const { return libclang().getTranslationUnitCursor(unit_.get()); }

std::vector<ParseError> ParsedSource::errors() const {
  const Libclang& clang = libclang();
  std::vector<ParseError> errors;
  const unsigned count = clang.getNumDiagnostics(unit_.get());
  for (unsigned i = 0; i < count; ++i) {
    const std::unique_ptr<void, void (*)(CXDiagnostic)> diagnostic(clang.getDiagnostic(unit_.get(), i),
                                                                   clang.disposeDiagnostic);
    if (clang.getDiagnosticSeverity(diagnostic.get()) < CXDiagnostic_Error) continue;
    const std::string category = take_text(clang.getDiagnosticCategoryText(diagnostic.get()));
    errors.push_back({.place = line_of(clang.getDiagnosticLocation(diagnostic.get())),
                      .message = take_text(clang.getDiagnosticSpelling(diagnostic.get())),
                      .is_error_directive = category == "User-Defined Issue"});
  }
  return errors;
}

std::string_view ParsedSource::text_of(CXFile file) const {
  size_t size = 0;
  const char* text = libclang().getFileContents(unit_.get(), file, &size);
  return {text, text ? size : 0};
}

Strings ParsedSource::tokens_of(CXCursor cursor) const {
  const Libclang& clang = libclang();
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang.tokenize(unit_.get(), clang.getCursorExtent(cursor), &tokens, &count);
  Strings texts;
  for (const CXToken& token : std::span(tokens, count)) {
    if (clang.getTokenKind(token) != CXToken_Comment)
      texts.push_back(take_text(clang.getTokenSpelling(unit_.get(), token)));
  }
  clang.disposeTokens(unit_.get(), tokens, count);
  return texts;
}

}  // namespace rocroot
