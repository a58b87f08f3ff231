# What lets a module run on another machine: it holds its libraries, shows none of their symbols, and has their licences.

function(make_self_contained module)
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()  # Windows exports nothing unasked, and macOS binds each symbol to its own library.
  endif()
  set(exports "${CMAKE_CURRENT_BINARY_DIR}/${module}.exports")
  file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: PyInit_${module}; local: *; };\n")
  target_link_options(${module} PRIVATE -static-libstdc++ "LINKER:--version-script=${exports}" LINKER:--gc-sections)
  if(SUPPLE_OLD_SYSTEM)
    # Only the link differs from a development build, so the packages hold the object code that was tested.
    file(GLOB sysroot "${SUPPLE_OLD_SYSTEM}/*/sysroot")
    file(GLOB runtime "${SUPPLE_OLD_SYSTEM}/lib/gcc/*/*/libstdc++.a")
    get_filename_component(runtime "${runtime}" DIRECTORY)
    target_link_options(${module} PRIVATE "--sysroot=${sysroot}" "-B${runtime}" "-B${sysroot}/usr/lib64")
    target_link_directories(${module} PRIVATE "${runtime}" "${sysroot}/usr/lib64")
    set_target_properties(${module} PROPERTIES SKIP_BUILD_RPATH ON)
    target_sources(${module} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/old_glibc.cpp")
    target_link_libraries(${module} PRIVATE pthread dl)  # Apart from libc until glibc 2.34
  endif()
endfunction()

find_file(eigen_licence NAMES COPYING.MPL2 MPL-2.0 REQUIRED
  PATHS "${eigen_SOURCE_DIR}" /usr/share/common-licenses /usr/share/licenses/eigen3-devel /usr/share/licenses/eigen)
file(GLOB pybind11_licence "${pybind11_DIR}/../../../../pybind11-*.dist-info/licenses/LICENSE")
install(FILES "${eigen_licence}" DESTINATION supple/licences RENAME Eigen.txt)
install(FILES "${tbb_SOURCE_DIR}/LICENSE.txt" DESTINATION supple/licences RENAME oneTBB.txt)
install(FILES "${pybind11_licence}" DESTINATION supple/licences RENAME pybind11.txt)
