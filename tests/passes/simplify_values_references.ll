; ARGS: --passes=simplify-values
; FILECHECK: --implicit-check-not=@unreferenced
; Whatever refers to a function keeps it, and a comdat keeps its members together and its private ones inside.
module asm "call from_module_assembly; call unreferenced_not"

$key = comdat nodeduplicate
$unreferenced_alone = comdat any
$table = comdat any

@counters = private global i8 0, comdat($key)
@note = global i8 0, !associated !{ptr @from_metadata}
@hidden = internal global i32 0, comdat($table)
@table = linkonce_odr constant ptr @hidden, comdat

; CHECK: define internal void @key()
define internal void @key() comdat {
  store i8 1, ptr @counters
  ret void
}

; CHECK: define internal void @from_prefix()
; CHECK: define internal void @from_prologue()
; CHECK: define internal void @from_module_assembly()
; CHECK: define internal void @from_inline_assembly()
; CHECK: define internal void @from_attribute()
; CHECK: define internal void @from_metadata()
; CHECK: define internal ptx_kernel void @kernel()
define internal void @from_prefix() { ret void }
define internal void @from_prologue() { ret void }
define internal void @from_module_assembly() { ret void }
define internal void @from_inline_assembly() { ret void }
define internal void @from_attribute() { ret void }
define internal void @from_metadata() { ret void }
define internal ptx_kernel void @kernel() { ret void }
define internal void @unreferenced() { ret void }
define internal void @unreferenced_alone() comdat { ret void }

define void @refers() "probe-stack"="from_attribute" prefix ptr @from_prefix prologue { i16, ptr } { i16 2283, ptr @from_prologue } {
  call void asm sideeffect "nop\0Acall _from_inline_assembly@PLT", ""()
  ret void
}

; CHECK-LABEL: define ptr @outside_comdat()
; CHECK: ret ptr %entry
define ptr @outside_comdat() {
  %entry = load ptr, ptr @table
  ret ptr %entry
}

; CHECK-LABEL: @inside_comdat()
; CHECK: ret ptr @hidden
define linkonce_odr ptr @inside_comdat() comdat($table) {
  %entry = load ptr, ptr @table
  ret ptr %entry
}
