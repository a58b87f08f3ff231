cmake_minimum_required(VERSION 3.20)
project(supple VERSION 0.1.0 LANGUAGES CXX)

option(SUPPLE_TESTS "Build the native tests" OFF)
set(SUPPLE_MODULE_DIR "${CMAKE_BINARY_DIR}" CACHE PATH "Where the Python modules are written")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

# The whole solver is built once for each instruction set, and the worker picks a module at run time.
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2)
  # Fused multiply-adds round differently from build to build, but not from run to run.
  set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -ffp-contract=fast)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS native/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/native/python/[^/]*$")

foreach(name IN LISTS instruction_sets)
  add_library(core_${name} STATIC ${core_sources})
  target_include_directories(core_${name} PUBLIC native)
  target_link_libraries(core_${name} PRIVATE Eigen3::Eigen TBB::tbb)
  target_compile_options(core_${name} PUBLIC
    ${flags_${name}} -fopenmp-simd -fno-math-errno -fno-trapping-math -Wall -Wextra -Wno-missing-braces)

  pybind11_add_module(solver_${name} NO_EXTRAS native/python/module.cpp)
  target_link_libraries(solver_${name} PRIVATE core_${name})
  target_compile_options(solver_${name} PRIVATE -O1)  # The binding is not hot, and is slow to compile.
  target_compile_definitions(solver_${name} PRIVATE
    SUPPLE_MODULE=solver_${name} SUPPLE_INSTRUCTION_SET="${name}" SUPPLE_VERSION="${PROJECT_VERSION}")
  set_target_properties(solver_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${SUPPLE_MODULE_DIR}")
  install(TARGETS solver_${name} LIBRARY DESTINATION supple/worker/lib)
endforeach()

if(SUPPLE_TESTS)
  enable_testing()
  add_subdirectory(tests/native)
endif()
