// Tensile data: which GPUs it serves, and cutting it with `gemm`. The indexes have the shape of
// rocBLAS 4.4's.
#include "formats/device/zlib_stream.h"
#include "model/gpu/gemm.h"
#include "support/fixtures.h"

namespace rocroot {
namespace {

std::string part_name(std::string_view type, std::string_view matrices, std::string_view rest) {
  return fmt::format("TensileLibrary_Type_{}_Contraction_l_{}_Cijk_Dijk_{}", type, matrices, rest);
}

std::string packed_bytes(const Json& value) {
  const std::vector<uint8_t> bytes = Json::to_msgpack(value);
  return {bytes.begin(), bytes.end()};
}

Json lazy_index(const Strings& parts) {
  Json rows = Json::array();
  for (const std::string& part : parts) {
    rows.push_back({{"predicate", {{"type", "TruePred"}, {"weight", 0.1}}},
                    {"library", {{"type", "Placeholder"}, {"value", part}}}});
  }
  return {{"solutions", Json::array()}, {"library", {{"type", "Problem"}, {"rows", rows}}}};
}

// Returns the parts.
Strings write_tensile_data(const Sandbox& box, const std::string& folder, const std::string& gpu) {
  Strings parts;
  for (const char* type : {"HH_HPA", "SS", "DD"}) {
    for (const char* matrices : {"Alik_Bljk", "Ailk_Bljk"}) {
      const std::string tuned = parts.emplace_back(part_name(type, matrices, gpu));
      const std::string fallback = parts.emplace_back(part_name(type, matrices, "fallback"));
      for (const std::string& file :
           {tuned + ".dat", tuned + ".co", fallback + ".dat", fallback + "_" + gpu + ".hsaco"})
        box.write(folder + "/" + file, std::string(1000, 'x'));
    }
  }
  box.write(folder + "/Kernels.so-000-" + gpu + ".hsaco", "x");
  box.write(folder + "/TensileLibrary_lazy_" + gpu + ".dat", packed_bytes(lazy_index(parts)));
  return parts;
}

bool is_data_found(const Sandbox& box, const std::string& targets = "gfx1100") {
  const Run run = box.report("audit release --targets " + targets);
  REQUIRE(run.status == (run.found("device-code").empty() ? 0 : 1));
  return run.status == 0;
}

}  // namespace

TEST_CASE("a GPU is served only with its Tensile index and every file that the index names") {
  const Sandbox box;
  const std::string folder = "release/lib/rocblas/library";
  box.library("release/lib/librocblas.so");
  write_tensile_data(box, folder, "gfx1100");
  CHECK(is_data_found(box));
  CHECK_FALSE(is_data_found(box, "gfx1030"));
  CHECK_HAS(box.run("rocroot audit release --targets gfx1030").out, "it serves gfx1100;");
  box.sh("rocroot audit release --manifest whole.json; rocroot audit whole.json --targets gfx1100");

  for (const std::string& file : words(box.sh("ls " + folder + " | grep -e lazy -e Kernels -e SS.*Alik"))) {
    INFO(file);
    box.sh(fmt::format("mv {}/{} away", folder, file));
    const Run run = box.run("rocroot audit release --targets gfx1100");
    CHECK(run.status == 1);
    CHECK_HAS(run.out, file);
    box.sh(fmt::format("mv away {}/{}", folder, file));
  }

  box.sh("cd " + folder + "; for file in *.hsaco; do mv $file ${file%.hsaco}-xnack-.hsaco; done");
  CHECK(is_data_found(box));
  CHECK_FALSE(is_data_found(box, "gfx1100:xnack+"));
}

TEST_CASE("Tensile data counts only where that version of the library looks") {
  const Sandbox box;
  const std::string lib = GENERATE("release/lib", "release/app.libs/lib", "release");
  box.library(lib + "/librocblas.so", {.source = "const char* folder = \"/rocblas/4.4.1/library\";"});
  write_tensile_data(box, lib + "/rocblas/2.47.0/library", "gfx1100");
  CHECK_FALSE(is_data_found(box));
  box.sh(fmt::format("mv {0}/rocblas/2.47.0 {0}/rocblas/4.4.1", lib));
  CHECK(is_data_found(box));
  // The GPU's own folder hides the files beside it.
  box.write(lib + "/rocblas/4.4.1/library/gfx1100/stray.dat", "");
  CHECK_FALSE(is_data_found(box));
  write_tensile_data(box, lib + "/rocblas/4.4.1/library/gfx1100", "gfx1100");
  CHECK(is_data_found(box));
}

TEST_CASE("an older Tensile index needs the code of each GPU that it has tuned kernels for") {
  const Sandbox box;
  box.library("release/lib/librocblas.so");
  box.write("release/lib/rocblas/library/TensileLibrary.dat",
            packed_bytes({{"library", {{"predicate", {{"type", "Processor"}, {"value", "gfx1100"}}}}}}));
  box.sh("cd release/lib/rocblas/library; touch Kernels.so-000-gfx{1100,1010}.hsaco");
  CHECK(is_data_found(box, "gfx1010"));
  CHECK_FALSE(is_data_found(box));
  box.write("release/lib/rocblas/library/TensileLibrary_gfx1100.co", "code");
  CHECK(is_data_found(box));
}

TEST_CASE("a Tensile index in an unknown format is listed as not checked, and fails nothing") {
  const Sandbox box;
  box.library("release/lib/librocblas.so");
  box.write("release/lib/rocblas/library/TensileLibrary_lazy_gfx1100.dat", "from the future");
  CHECK_HAS(after(box.sh("rocroot audit release --targets gfx1100 --strict"), "Not checked"),
            "TensileLibrary_lazy_gfx1100.dat");
  const Run run = box.build("outputs: {sysroot: {gemm: {types: f32}}}");
  REQUIRE_EXIT(run, 0);
  CHECK(run.json()["outputs"][0]["gemm"]["uncut"] == Json{"lib/rocblas/library"});
}

TEST_CASE("gemm keeps the named types and layouts, and its index names nothing else") {
  const Sandbox box;
  const std::string folder = "lib/rocblas/library/";
  box.library("release/lib/librocblas.so");
  const Strings parts = write_tensile_data(box, "release/" + folder, "gfx1100");
  const Strings others = write_tensile_data(box, "release/" + folder, "gfx1201");
  box.sh("rm release/" + folder + "TensileLibrary_lazy_gfx1201.dat");
  box.write("release/" + folder + "TensileLibrary_lazy_gfx1201.dat.zlib",
            zlib_stream_of(packed_bytes(lazy_index(others))));

  const Run run =
      box.build("targets: [gfx1100, gfx1201]\noutputs: {o: {gemm: {types: [F16, f32], layouts: tn}}}");
  REQUIRE_EXIT(run, 0);
  CHECK(run.found("device-code").empty());
  CHECK(run.json()["outputs"][0]["gemm"]["dropped"] == Json{"f16, f32 in NN", "f64 in every layout"});
  CHECK(box.sh("ls out/o/" + folder + " | grep -o 'Type_.*_Cijk' | uniq") ==
        "Type_HH_HPA_Contraction_l_Alik_Bljk_Cijk\nType_SS_Contraction_l_Alik_Bljk_Cijk");
  Json expected = lazy_index(parts);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (has(parts[i], "DD") || has(parts[i], "Ailk"))
      expected["library"]["rows"][i]["library"] = {{"type", "Problem"}, {"rows", Json::array()}};
  }
  CHECK(Json::from_msgpack(box.read("out/o/" + folder + "TensileLibrary_lazy_gfx1100.dat")) == expected);
  CHECK(box.read("out/o/" + folder + "TensileLibrary_lazy_gfx1201.dat.zlib").starts_with('\x78'));

  CHECK(box.build("outputs: {o: {gemm: {types: i8}}}").found("stale-step") == Strings{"error"});
  box.recipe("outputs: {o: {gemm: {types: half}}}");
  CHECK_HAS(box.run("rocroot build recipe.yaml").err, "expected one of f8, f16");
}

TEST_CASE("a Tensile file's name gives its type and layout") {
  const auto kind = [](std::string_view type, std::string_view matrices) {
    const auto found = gemm_kind_of(part_name(type, matrices, "gfx942.co"));
    return found ? found->type + " " + found->layout : "kept";
  };
  CHECK(kind("BS_HPA", "Ailk_Bjlk") == "bf16 NT");
  CHECK(kind("B8F8_HPA", "Alik_Bjlk") == "f8 TT");
  CHECK(kind("4xi8I_HPA", "Alik_Bljk") == "i8 TN");
  CHECK(kind("ZZ", "AlikC_Bljk") == "c64 CN");
  CHECK(kind("B6S", "Alik_Bljk") == "kept");
  CHECK(kind("SS", "Ailmk_Bljk") == "kept");
}

}  // namespace rocroot
