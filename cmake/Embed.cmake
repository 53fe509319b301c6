# Writes OUTPUT, a C++ table of every file under FOLDER. Run with cmake -P.
file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*")
list(SORT names)
set(rows "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND rows "{\"${name}\", R\"rocroot_data(${text})rocroot_data\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"
const std::map<std::string_view, std::string_view>& rocroot::embedded_files() {
static const std::map<std::string_view, std::string_view> files{\n${rows}};\nreturn files;\n}\n")
