# Provides Eigen3::Eigen and TBB::tbb: the system's, or else from their source.
# FETCHCONTENT_SOURCE_DIR_EIGEN and FETCHCONTENT_SOURCE_DIR_TBB name copies to use in place of a download.
include(FetchContent)

# The subfolder does not exist, so that neither project's own targets and install rules are added.
FetchContent_Declare(eigen
  GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git GIT_TAG 3.4.0 GIT_SHALLOW ON SOURCE_SUBDIR none)
FetchContent_Declare(tbb
  GIT_REPOSITORY https://github.com/uxlfoundation/oneTBB.git GIT_TAG v2022.1.0 GIT_SHALLOW ON SOURCE_SUBDIR none)

find_package(Eigen3 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  message(STATUS "Eigen is not installed (Debian: libeigen3-dev), so its source is used")
  FetchContent_MakeAvailable(eigen)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE "${eigen_SOURCE_DIR}")
endif()

# Blender puts its own oneTBB on the library path, where it would replace a shared one of ours.
if(NOT SUPPLE_SELF_CONTAINED)
  find_package(TBB 2021 QUIET)
endif()
if(NOT TBB_FOUND)
  message(STATUS "No installed oneTBB (Debian: libtbb-dev) is used, so it is built from source")
  FetchContent_MakeAvailable(tbb)
  foreach(setting BUILD_SHARED_LIBS TBB_TEST TBB_STRICT TBB_ENABLE_IPO TBBMALLOC_BUILD)
    set(${setting} OFF CACHE BOOL "" FORCE)
  endforeach()
  set(TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH ON CACHE BOOL "" FORCE)
  add_subdirectory("${tbb_SOURCE_DIR}" "${tbb_BINARY_DIR}" EXCLUDE_FROM_ALL)
  set_target_properties(tbb PROPERTIES CXX_EXTENSIONS ON)  # With MinGW it undefines __STRICT_ANSI__.
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(tbb PRIVATE -femulated-tls)  # As in the C++ library, whose call_once it uses
  endif()
endif()
