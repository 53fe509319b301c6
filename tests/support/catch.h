#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

// On failure, shows the text that was searched.
#define CHECK_HAS(text, part)                 \
  do {                                        \
    const auto& searched = std::string(text); \
    INFO(searched);                           \
    CHECK(::rocroot::has(searched, (part)));  \
  } while (false)

#define CHECK_LACKS(text, part)                    \
  do {                                             \
    const auto& searched = std::string(text);      \
    INFO(searched);                                \
    CHECK_FALSE(::rocroot::has(searched, (part))); \
  } while (false)

// On failure, shows all that the program printed.
#define REQUIRE_EXIT(run, expected)         \
  do {                                      \
    const ::rocroot::Run finished = (run);  \
    INFO(finished.out + finished.err);      \
    REQUIRE(finished.status == (expected)); \
  } while (false)
