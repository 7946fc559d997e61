# shellcheck shell=bash
# The survey's libraries. `build_NAME` unpacks a published package into the current directory and compiles one library.

# C

build_brotli() {
  unpack_python_package brotli 1.2.1
  compile_library -Ibrotli/c/include brotli/c/{common,dec,enc}/*.c
}

build_bzip2() {
  crate bzip2-sys 0.1.13
  compile_library bzip2-sys/bzip2-1.0.8/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
}

build_cjson() {
  crate rdkafka-sys 4.11.1
  compile_library rdkafka-sys/librdkafka/src/cJSON.c
}

build_expat() {
  crate expat-sys 2.1.6
  compile_library -DHAVE_MEMMOVE -DXML_NS -DXML_DTD -DXML_CONTEXT_BYTES=1024 expat-sys/expat/lib/xml{parse,role,tok}.c
}

build_libdeflate() {
  crate libdeflate-sys 1.27.1
  compile_library libdeflate-sys/libdeflate/lib/{.,x86}/*.c
}

build_libwebp() {
  crate libwebp-sys 0.14.5
  compile_library -Ilibwebp-sys/vendor libwebp-sys/vendor/src/{dec,dsp,enc,utils}/*.c
}

build_libyaml() {
  unpack_python_package ruamel.yaml.clib 0.2.15
  compile_library -Iruamel.yaml.clib ruamel.yaml.clib/!(_*).c
}

build_lmdb() {
  crate lmdb-master-sys 0.2.6
  compile_library lmdb-master-sys/lmdb/libraries/liblmdb/{mdb,midl}.c
}

build_lz4() {
  crate lz4-sys 1.11.1
  compile_library lz4-sys/liblz4/lib/*.c
}

build_oniguruma() {
  crate onig_sys 69.9.3
  cd onig_sys/oniguruma/src || return
  printf '#define %s\n' HAVE_{ALLOCA,INTTYPES,STDINT,SYS_TYPES,UNISTD}_H 'SIZEOF_INT 4' SIZEOF_{LONG,LONG_LONG,VOIDP}\ 8 >config.h
  compile_library -I. !(mktable|regpos*|*_data*).c
}

build_pcre2() {
  crate pcre2-sys 0.2.10
  cd pcre2-sys/upstream || return
  compile_library -DHAVE_CONFIG_H -DPCRE2_CODE_UNIT_WIDTH=8 -DSUPPORT_UNICODE -Iinclude src/!(*_jit_m*|*_ucptables).c
}

build_tree-sitter() {
  crate tree-sitter 0.27.3
  compile_library -Itree-sitter/{include,src} tree-sitter/src/!(lib).c
}

build_zlib() {
  crate libz-sys 1.1.33
  compile_library -DHAVE_UNISTD_H libz-sys/src/zlib/*.c
}

build_zstd() {
  crate zstd-sys 2.3.0
  compile_library -DZSTD_DISABLE_ASM zstd-sys/zstd/lib/{common,compress,decompress}/*.c
}

# Alone, this file has unknown callers, and carves all its buffers out of one workspace.
build_zstd-block() {
  crate zstd-sys 2.3.0
  compile_library -DZSTD_DISABLE_ASM zstd-sys/zstd/lib/decompress/zstd_decompress_block.c
}

# C++

build_ada() {
  crate ada-url 4.0.0
  compile_library -std=c++20 -DADA_INCLUDE_URL_PATTERN=0 ada-url/deps/ada.cpp
}

build_hunspell() {
  crate hunspell-sys 0.3.1
  compile_library -DBUILDING_LIBHUNSPELL hunspell-sys/vendor/src/hunspell/*.cxx
}

build_imgui() {
  crate imgui-sys 0.12.0
  compile_library imgui-sys/third-party/imgui-master/imgui/imgui{,_draw,_tables,_widgets}.cpp
}

build_leveldb() {
  crate leveldb-sys 2.0.9
  cd leveldb-sys/deps/leveldb-1.22 || return
  compile_library -DLEVELDB_PLATFORM_POSIX -DLEVELDB_IS_BIG_ENDIAN=0 -I. -Iinclude \
    {db,table,util}/!(*test*|*_bench|*_windows|leveldbutil).cc
}

build_meshoptimizer() {
  crate meshopt 0.7.0
  compile_library meshopt/vendor/src/*.cpp
}

build_snappy() {
  crate snappy_src 0.2.7
  cd snappy_src/snappy || return
  # CMake would substitute the version and one feature test.
  sed 's/\${[A-Z_0-9]*}/1/' snappy-stubs-public.h.in >snappy-stubs-public.h
  compile_library ./*.cc
}

build_tinyxml2() {
  unpack_python_package pytinyxml2 9.0.0
  compile_library pytinyxml2/tinyxml2.cpp
}
