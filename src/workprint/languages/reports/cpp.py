"""CTest, Catch2, doctest and GoogleTest."""

from workprint.languages.reports.cases import read_junit_xml
from workprint.languages.reports.runner import Runner

_SUFFIXES = ("c", "cc", "cpp", "cxx", "h", "hpp")
_NAMES = ("*_test", "*_tests", "*_unittest", "test_*", "test", "tests", "catch", "catch_amalgamated", "doctest")

CPP_TESTS = Runner(
    reports=dict.fromkeys(["catch", "googletest", "ctest"], read_junit_xml),
    test_files=tuple(f"{name}.{suffix}" for name in _NAMES for suffix in _SUFFIXES),
    config_files=(
        "CTestTestfile.cmake",
        "CTestCustom.cmake",
        "CMakeCache.txt",
        "CMake*Presets.json",
        "catch2/",
        "gtest/",
    ),
    build_files=("CMakeLists.txt", "*.cmake", "Makefile", "makefile", "GNUmakefile", "*.mk"),
)
