//! The answers of LLVM's analyses of one function, through `shim/oracle.cpp`.

use std::cell::OnceCell;
use std::ffi::c_void;
use std::io;

use irlog_llvm::Module;
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};

use crate::{Body, Budget, Ending, Pairs, Position, children};

pub(crate) type Analyses = *mut c_void;

unsafe extern "C" {
    fn irlog_lift_limits();
    fn irlog_oracle_new(module: LLVMModuleRef) -> Analyses;
    fn irlog_alias_begin(
        oracle: Analyses,
        function: LLVMValueRef,
        accesses: *const LLVMValueRef,
        count: usize,
    );
    fn irlog_alias(oracle: Analyses, a: usize, b: usize) -> u8;
    fn irlog_mod_ref(oracle: Analyses, call: LLVMValueRef, access: usize) -> u8;
    fn irlog_memory_ssa(oracle: Analyses, body: &RawBody, length: &mut usize) -> *const u32;
    fn irlog_address_spaces(oracle: Analyses, body: &RawBody, length: &mut usize) -> *const u32;
    fn irlog_memdep(oracle: Analyses, body: &RawBody, length: &mut usize) -> *const u32;
}

/// Gives words that last until the next call.
type Listing = unsafe extern "C" fn(Analyses, &RawBody, &mut usize) -> *const u32;

#[repr(C)]
pub(crate) struct RawBody {
    function: LLVMValueRef,
    locals: *const LLVMValueRef,
    count: usize,
}

impl RawBody {
    /// Only in a child, as it leaks the list.
    pub fn of(body: &Body<'_>) -> Self {
        let locals: &[LLVMValueRef] =
            body.locals.iter().map(|local| local.as_raw()).collect::<Vec<_>>().leak();
        Self { function: body.function.as_raw(), locals: locals.as_ptr(), count: locals.len() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    None,
    Use,
    Def,
    Phi,
}

/// What MemorySSA says of a block or an instruction. A state is a MemoryDef, the block of a MemoryPhi, or the entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub role: Role,
    /// `clobber` is a store that is known to write some of its bytes.
    pub is_certain: bool,
    /// LLVM met a limit that cannot be lifted, or rules gave no clobber.
    pub gave_up: bool,
    pub defining: Position,
    pub clobber: Position,
}

/// Where the walks back from one access end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependences {
    /// Sorted, each with whether it is a Def. A block stands for its start, so the entry for NonFuncLocal.
    pub stops: Vec<(Position, bool)>,
    /// On some path, LLVM says Unknown.
    pub gave_up: bool,
}

/// For each function, the answer to each question, or how LLVM ended instead.
pub type Answers<T> = Vec<Result<Vec<T>, Ending>>;

#[derive(Clone, Copy)]
pub struct Oracle<'m> {
    pub module: &'m Module,
    pub lifts_limits: bool,
    pub budget: Budget,
}

impl Oracle<'_> {
    /// Answers those questions of each function that are `wanted`, and leaves the rest 0.
    pub fn alias(
        &self,
        functions: &[(&Body<'_>, &Pairs)],
        wanted: impl Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<u8>> {
        let sizes: Vec<usize> = functions.iter().map(|(_, pairs)| pairs.rows.questions()).collect();
        self.each(&sizes, |oracle, at| {
            let ((body, pairs), mut out) = (functions[at], vec![0; sizes[at]]);
            let accesses: Vec<LLVMValueRef> =
                pairs.accesses.iter().map(|&it| body.local(it).as_raw()).collect();
            // SAFETY: this is a child, so a mismatch of the arguments could at worst be reported as LLVM's crash.
            unsafe {
                irlog_alias_begin(oracle, body.function.as_raw(), accesses.as_ptr(), accesses.len());
                for (number, row) in pairs.rows.iter().enumerate() {
                    for (question, other) in row.questions().filter(|it| wanted(at, it.0)) {
                        out[question] = match row.is_call {
                            true => irlog_mod_ref(oracle, body.local(row.subject).as_raw(), other),
                            false => irlog_alias(oracle, other, number),
                        };
                    }
                }
            }
            out
        })
    }

    /// One answer for each local. The clobbers are those of LLVM's walker.
    pub fn memory_ssa(&self, bodies: &[&Body<'_>]) -> io::Result<Answers<Access>> {
        self.listed(bodies, irlog_memory_ssa, |_, words| {
            let access = |&[bits, defining, clobber]: &[u32; 3]| Access {
                role: [Role::None, Role::Use, Role::Def, Role::Phi][bits as usize & 3],
                is_certain: bits & 4 != 0,
                gave_up: bits & 8 != 0,
                defining,
                clobber,
            };
            words.as_chunks().0.iter().map(access).collect()
        })
    }

    /// One answer for each local. It is empty for one that MemDep is not asked about.
    pub fn memdep(&self, bodies: &[&Body<'_>]) -> io::Result<Answers<Dependences>> {
        self.listed(bodies, irlog_memdep, |body, words| {
            let mut all = vec![Dependences::default(); body.locals.len()];
            for &[access, kind, on] in words.as_chunks().0 {
                match kind {
                    2 => all[access as usize].gave_up = true,
                    _ => all[access as usize].stops.push((on, kind == 1)),
                }
            }
            all.iter_mut().for_each(Dependences::tidy);
            all
        })
    }

    /// For each load, store or atomic, the address space that `infer-address-spaces` leaves it in.
    pub fn address_spaces(&self, bodies: &[&Body<'_>]) -> io::Result<Answers<Option<u32>>> {
        self.listed(bodies, irlog_address_spaces, |_, words| {
            words.iter().map(|word| word.checked_sub(1)).collect()
        })
    }

    fn listed<T>(
        &self,
        bodies: &[&Body<'_>],
        list: Listing,
        decode: impl Fn(&Body<'_>, &[u32]) -> Vec<T>,
    ) -> io::Result<Answers<T>> {
        let words =
            self.each(&bodies.iter().map(|body| body.locals.len()).collect::<Vec<_>>(), |oracle, at| {
                let (body, mut length) = (RawBody::of(bodies[at]), 0);
                // SAFETY: the shim returns that many words, and never null.
                unsafe { std::slice::from_raw_parts(list(oracle, &body, &mut length), length) }.to_vec()
            })?;
        Ok(bodies.iter().zip(words).map(|(body, words)| Ok(decode(body, &words?))).collect())
    }

    /// Has a child answer for each function, unless its size is 0.
    pub(crate) fn each<T: bytemuck::Pod>(
        &self,
        sizes: &[usize],
        answer: impl Fn(Analyses, usize) -> Vec<T>,
    ) -> io::Result<Answers<T>> {
        // The largest go first, so that the processes end together.
        let mut order: Vec<usize> = (0..sizes.len()).filter(|&at| sizes[at] > 0).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(sizes[at]));
        let analyses = OnceCell::new();
        let found = children::gather(order.len(), self.budget, |task| {
            // SAFETY: the child's copy of the module lives until it exits, and no other thread reads LLVM's options.
            let oracle = *analyses.get_or_init(|| unsafe {
                self.lifts_limits.then(|| irlog_lift_limits());
                irlog_oracle_new(self.module.as_raw())
            });
            answer(oracle, order[task])
        })?;
        let mut answers: Answers<T> = sizes.iter().map(|_| Ok(Vec::new())).collect();
        order.into_iter().zip(found).for_each(|(at, found)| answers[at] = found);
        Ok(answers)
    }
}

impl Dependences {
    /// Sorts the stops. One that is a Def on one path and a Clobber on another counts as a Clobber.
    pub fn tidy(&mut self) {
        self.stops.sort_unstable();
        self.stops.dedup_by_key(|stop| stop.0);
    }
}
