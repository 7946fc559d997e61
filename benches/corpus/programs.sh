# shellcheck shell=bash disable=SC2034,SC2086,SC2154
# The corpus's programs. `compile_NAME` runs in $work, and writes the front end's IR for each source file as NAME-FILE.bc.
# It needs stages.sh, and a copy of drivers/ in $work.

programs=(sqlite lua stdcxx)

compile_sqlite() {
  crate libsqlite3-sys 0.41.0
  for file in libsqlite3-sys/sqlite3/sqlite3.c drivers/sqlite.c; do
    clang-22 $front_end -Ilibsqlite3-sys/sqlite3 $file -o "sqlite-${file##*/}.bc"
  done
}

compile_lua() {
  crate lua-src 551.1.1
  for file in lua-src/lua-5.4.9/*.c drivers/lua.c; do
    clang-22 $front_end -g -fdebug-compilation-dir=. -Ilua-src/lua-5.4.9 $file -o "lua-${file##*/}.bc"
  done
}

compile_stdcxx() {
  clang++-22 $front_end -std=c++17 drivers/stdcxx.cpp -o stdcxx-stdcxx.cpp.bc
}
