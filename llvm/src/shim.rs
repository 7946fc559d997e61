//! The functions of `shim/shim.cpp`, and helpers for passing text and lists across the boundary.

use std::ffi::{c_char, c_uint, c_void};

use llvm_sys::prelude::*;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sink {
    pub buffer: *mut c_void,
    pub append: unsafe extern "C" fn(*mut c_void, *const c_char, usize),
}

pub type Slots = *mut c_void;

unsafe extern "C" {
    pub fn irlog_slots_new(module: LLVMModuleRef) -> Slots;
    pub fn irlog_slots_free(slots: Slots);
    pub fn irlog_print_operand(value: LLVMValueRef, with_type: bool, slots: Slots, out: Sink);
    pub fn irlog_print_instruction(inst: LLVMValueRef, slots: Slots, out: Sink);
    pub fn irlog_print_type(of: LLVMTypeRef, out: Sink);
    pub fn irlog_print_function(
        function: LLVMValueRef,
        state: *mut c_void,
        annotate: unsafe extern "C" fn(*mut c_void, LLVMValueRef, Sink),
        out: Sink,
    );
    pub fn irlog_flags(value: LLVMValueRef) -> u32;
    pub fn irlog_opcode_name(value: LLVMValueRef) -> *const c_char;
    pub fn irlog_intrinsic_name(id: c_uint, length: *mut usize) -> *const c_char;
    pub fn irlog_operation(value: LLVMValueRef, out: Sink);
    pub fn irlog_sync_scope(inst: LLVMValueRef, out: Sink);
    pub fn irlog_integer(value: LLVMValueRef, is_signed: bool, result: &mut u64) -> bool;
    pub fn irlog_constant_bytes(value: LLVMValueRef, length: *mut usize) -> *const c_char;
    pub fn irlog_type_sizes(module: LLVMModuleRef, of: LLVMTypeRef, sizes: &mut [u64; 3]) -> bool;
    pub fn irlog_field_offset(module: LLVMModuleRef, of: LLVMTypeRef, field: c_uint) -> u64;
    pub fn irlog_alloca_space(module: LLVMModuleRef) -> c_uint;
    pub fn irlog_comdat_name(global: LLVMValueRef, length: *mut usize) -> *const c_char;
    pub fn irlog_has_address_taken(block: LLVMValueRef) -> bool;
    pub fn irlog_index_width(module: LLVMModuleRef, space: c_uint, is_integral: &mut bool) -> c_uint;
    pub fn irlog_attributes(value: LLVMValueRef, index: c_uint, count: *mut usize)
    -> *const LLVMAttributeRef;
    pub fn irlog_attribute_name(attribute: LLVMAttributeRef, length: *mut usize) -> *const c_char;
    pub fn irlog_attribute_range(attribute: LLVMAttributeRef, position: usize, bounds: &mut [i64; 2])
    -> bool;
    pub fn irlog_metadata(
        value: LLVMValueRef,
        state: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, c_uint, LLVMMetadataRef),
    );
    pub fn irlog_is_distinct(node: LLVMMetadataRef) -> bool;
    pub fn irlog_block_address_rank(value: LLVMValueRef) -> c_uint;
    pub fn irlog_metadata_kind(module: LLVMModuleRef, kind: c_uint, out: Sink);
}

/// The text that `write` sends to its sink. The sink is valid only during that call.
pub fn text(write: impl FnOnce(Sink)) -> String {
    unsafe extern "C" fn append(buffer: *mut c_void, start: *const c_char, length: usize) {
        // SAFETY: `buffer` is the vector below, and the shim passes `length` readable bytes.
        unsafe { (*buffer.cast::<Vec<u8>>()).extend_from_slice(slice(start.cast(), length)) }
    }
    let mut buffer: Vec<u8> = Vec::new();
    write(Sink { buffer: (&raw mut buffer).cast(), append });
    String::from_utf8_lossy(&buffer).into_owned()
}

/// # Safety
/// Unless `length` is 0, `start` points to that many elements, which stay unchanged for `'a`.
pub unsafe fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise. LLVM's empty lists may start at null.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

/// The bytes from a getter that returns their start and writes their length.
///
/// # Safety
/// As for [`slice`].
pub unsafe fn bytes<'a, L: Default + TryInto<usize>>(get: impl FnOnce(*mut L) -> *const c_char) -> &'a [u8] {
    let mut length = L::default();
    let start = get(&raw mut length);
    // SAFETY: the caller's promise.
    unsafe { slice(start.cast(), length.try_into().unwrap_or(0)) }
}

/// Follows one of LLVM's linked lists.
///
/// # Safety
/// `first` is null or an element that `next` accepts, and the list stays unchanged while it is followed.
pub unsafe fn list<T>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let present = |element: *mut T| (!element.is_null()).then_some(element);
    // SAFETY: the caller's promise.
    std::iter::successors(present(first), move |&element| present(unsafe { next(element) }))
}
