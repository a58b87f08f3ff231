# shellcheck shell=bash
# Fetches, into the tools folder, what the packages and the builds for other systems are linked with.

# Prints the folder with Debian's source of oneTBB. Without apt it prints nothing, and CMake downloads a copy.
tbb_source() {
    local folder=$CACHE/onetbb
    have apt-get || return 0
    if [[ ! -e $folder/source ]]; then
        need_packages dpkg-dev xz-utils
        say "Fetching Debian's source of oneTBB"
        rm -rf "$folder"
        mkdir -p "$folder/lists/partial" "$folder/none"
        as_root apt-get update >/dev/null 2>&1 || true
        # A list of sources and a state of our own, so that the system's stay as they are.
        # shellcheck disable=SC2016  # apt expands these.
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
            grep -E '/(debian|ubuntu)/ [a-z]+ (main|universe)$' | sort -u >"$folder/sources.list" ||
            die "apt lists no Debian or Ubuntu mirror to take oneTBB's source from."
        local apt=(apt-get -o "Dir::Etc::SourceList=$folder/sources.list" -o "Dir::Etc::SourceParts=$folder/none"
            -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder")
        quietly "${apt[@]}" update
        (cd "$folder" && quietly "${apt[@]}" source onetbb)
        mv "$folder"/onetbb-*/ "$folder/source"
    fi
    printf '%s\n' "$folder/source"
}

# Prints a folder with glibc 2.28, and with the compiler's own version of libstdc++ built for it.
# Without conda, or with a compiler other than GCC, it prints nothing.
old_system() {
    local conda version folder
    conda=$(find_conda) || return 0
    [[ $("$CXX" --version) == *"Free Software Foundation"* ]] || return 0
    version=$("$CXX" -dumpversion)
    folder=$CACHE/glibc-2.28-gcc-${version%%.*}
    if [[ ! -e $folder/installed ]]; then
        say "Fetching glibc 2.28 from conda-forge"
        rm -rf "$folder"
        quietly "$conda" create -y -p "$folder" --override-channels -c conda-forge sysroot_linux-64=2.28 \
            {libstdcxx,libgcc}"-devel_linux-64=${version%%.*}"
        touch "$folder/installed"
    fi
    printf '%s\n' "$folder"
}
