//! Types, and their sizes under a module's data layout.

use std::fmt;
use std::marker::PhantomData;

use llvm_sys::LLVMTypeKind::{self, *};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::module::Module;
use crate::shim;

/// `raw` is never null, and is live for `'m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type<'m> {
    pub(crate) raw: LLVMTypeRef,
    module: PhantomData<&'m Module>,
}

#[derive(Clone, Debug)]
pub enum Shape<'m> {
    Void,
    Integer {
        bits: u32,
    },
    Float,
    Pointer {
        space: u32,
    },
    Array {
        element: Type<'m>,
        length: u64,
    },
    /// A scalable vector has `length` times vscale elements.
    Vector {
        element: Type<'m>,
        length: u64,
    },
    Struct {
        fields: Vec<Type<'m>>,
    },
    Function {
        result: Type<'m>,
        parameters: Vec<Type<'m>>,
        is_variadic: bool,
    },
    /// Labels, tokens, metadata and target types.
    Other,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// What a store of it may write.
    pub size: u64,
    /// The distance between the elements of an array of it.
    pub stride: u64,
    pub alignment: u64,
    /// The size and the stride are to be multiplied by vscale.
    pub is_scalable: bool,
}

impl<'m> Type<'m> {
    pub(crate) fn new(raw: LLVMTypeRef) -> Self {
        assert!(!raw.is_null(), "LLVM returns a type");
        Self { raw, module: PhantomData }
    }

    pub(crate) fn assert_in(self, module: &Module) {
        // SAFETY: the type is live.
        assert!(unsafe { LLVMGetTypeContext(self.raw) } == module.context(), "the handle is of this module");
    }

    fn kind(self) -> LLVMTypeKind {
        // SAFETY: it takes any type.
        unsafe { LLVMGetTypeKind(self.raw) }
    }

    pub fn is_void(self) -> bool {
        self.kind() == LLVMVoidTypeKind
    }

    /// Whether it is a pointer or a vector of them.
    pub fn holds_pointers(self) -> bool {
        match self.kind() {
            LLVMVectorTypeKind | LLVMScalableVectorTypeKind => {
                // SAFETY: it is a vector.
                Type::new(unsafe { LLVMGetElementType(self.raw) }).holds_pointers()
            }
            kind => kind == LLVMPointerTypeKind,
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind(), LLVMVectorTypeKind | LLVMScalableVectorTypeKind)
    }

    pub fn shape(self) -> Shape<'m> {
        let raw = self.raw;
        // SAFETY: each getter gets its own kind of type, and each list has room for the count that LLVM gave.
        unsafe {
            let list = |count: u32, fill: unsafe extern "C" fn(LLVMTypeRef, *mut LLVMTypeRef)| {
                let mut all = vec![std::ptr::null_mut(); count as usize];
                fill(raw, all.as_mut_ptr());
                all.into_iter().map(Type::new).collect()
            };
            let element = || Type::new(LLVMGetElementType(raw));
            match self.kind() {
                LLVMVoidTypeKind => Shape::Void,
                LLVMIntegerTypeKind => Shape::Integer { bits: LLVMGetIntTypeWidth(raw) },
                LLVMHalfTypeKind
                | LLVMBFloatTypeKind
                | LLVMFloatTypeKind
                | LLVMDoubleTypeKind
                | LLVMX86_FP80TypeKind
                | LLVMFP128TypeKind
                | LLVMPPC_FP128TypeKind => Shape::Float,
                LLVMPointerTypeKind => Shape::Pointer { space: LLVMGetPointerAddressSpace(raw) },
                LLVMArrayTypeKind => Shape::Array { element: element(), length: LLVMGetArrayLength2(raw) },
                LLVMVectorTypeKind | LLVMScalableVectorTypeKind => {
                    Shape::Vector { element: element(), length: LLVMGetVectorSize(raw).into() }
                }
                LLVMStructTypeKind => Shape::Struct {
                    fields: list(LLVMCountStructElementTypes(raw), LLVMGetStructElementTypes),
                },
                LLVMFunctionTypeKind => Shape::Function {
                    result: Type::new(LLVMGetReturnType(raw)),
                    parameters: list(LLVMCountParamTypes(raw), LLVMGetParamTypes),
                    is_variadic: LLVMIsFunctionVarArg(raw) != 0,
                },
                _ => Shape::Other,
            }
        }
    }
}

/// A named struct is shown by its name alone.
impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: it takes any type.
        out.write_str(&shim::text(|sink| unsafe { shim::irlog_print_type(self.raw, sink) }))
    }
}

impl Module {
    /// `None` for a type with no size.
    pub fn layout(&self, of: Type<'_>) -> Option<Layout> {
        of.assert_in(self);
        let mut sizes = [0; 3];
        // SAFETY: only a sized type is measured.
        let is_scalable = unsafe {
            (LLVMTypeIsSized(of.raw) != 0).then(|| shim::irlog_type_sizes(self.raw, of.raw, &mut sizes))?
        };
        let [size, stride, alignment] = sizes;
        Some(Layout { size, stride, alignment, is_scalable })
    }

    /// Empty unless the type is a struct with a size.
    pub fn field_offsets(&self, of: Type<'_>) -> Vec<u64> {
        let (Shape::Struct { fields }, Some(_)) = (of.shape(), self.layout(of)) else { return Vec::new() };
        // SAFETY: it is a sized struct, and the field is in range.
        (0..fields.len() as u32)
            .map(|field| unsafe { shim::irlog_field_offset(self.raw, of.raw, field) })
            .collect()
    }

    /// The address space of stack slots.
    pub fn alloca_space(&self) -> u32 {
        // SAFETY: the module is live.
        unsafe { shim::irlog_alloca_space(self.raw) }
    }

    /// The bits in which offsets are computed in an address space, and whether its pointers are plain integers.
    pub fn index_width(&self, space: u32) -> (u32, bool) {
        let mut is_integral = false;
        // SAFETY: it takes any address space.
        (unsafe { shim::irlog_index_width(self.raw, space, &mut is_integral) }, is_integral)
    }
}
