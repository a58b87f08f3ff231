# shellcheck shell=bash
# Builds the solver for one virtual environment.

need_compiler() {
    need_packages g++ cmake ninja-build ccache libeigen3-dev libtbb-dev
    # Left alone, CMake and scikit-build-core call the compiler by different names, which ccache takes for two.
    export CMAKE_GENERATOR=Ninja CXX=${CXX:-c++}
    if have ccache; then
        # The solver's core is the same for every Python, for the wheel and in every clone, so it is compiled once.
        export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$ROOT
    fi
}

# configure BUILD_FOLDER CMAKE_ARGUMENT...
configure() {
    local folder=$ROOT/$1
    shift
    # CMake refuses a folder that was configured before the checkout moved.
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$ROOT" "$folder/CMakeCache.txt" || rm -f "$folder/CMakeCache.txt"
    quietly cmake -S "$ROOT" -B "$folder" -DCMAKE_BUILD_TYPE=Release "$@"
}

# compile BUILD_FOLDER [TARGET]
compile() {
    say "Building the solver in $1"
    cmake --build "$ROOT/$1" --target "${2:-all}" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}

# configure_native ENVIRONMENT BUILD_FOLDER TESTS [CMAKE_ARGUMENT...], where TESTS is ON or OFF.
configure_native() {
    local python=$ROOT/$1/bin/python folder=$2 tests=$3 pybind11
    shift 3
    pybind11=$("$python" -c 'import pybind11; print(pybind11.get_cmake_dir())')
    need_compiler
    [[ $tests == OFF ]] || need_packages catch2 nlohmann-json3-dev
    configure "$folder" -DPython_EXECUTABLE="$python" -Dpybind11_DIR="$pybind11" \
        -DSUPPLE_MODULE_DIR="$ROOT/addon/worker/lib" -DSUPPLE_TESTS="$tests" "$@"
}

# Takes the same arguments.
build_native() {
    configure_native "$@"
    compile "$2"
}
