//! Random edits of one instruction, each at a load or store drawn evenly from the whole module. So a large function gets
//! its share, and not that of one function among many.

use fastrand::Rng;
use irlog::llvm::{Opcode, Value};
use irlog::{Edit, Session};

pub struct Edits {
    random: Rng,
    /// The ids of the loads and stores that the module had at first, and still has.
    accesses: Vec<u64>,
}

impl Edits {
    pub fn new(session: &Session) -> Self {
        let names = session.names();
        let is_access = |&id: &u64| names.value(id).and_then(pointer_position).is_some();
        Self { random: Rng::with_seed(1), accesses: names.all().filter(is_access).collect() }
    }

    /// It inserts a store or a load, erases a store, or gives an access the address of an earlier one in its block.
    pub fn next(&mut self, session: &Session) -> Edit<String> {
        let names = session.names();
        loop {
            let at = self.random.usize(..self.accesses.len());
            let (name, access) =
                (names.name(self.accesses[at]), names.value(self.accesses[at]).expect("it exists"));
            let pointer_of = |access: Value<'_>| {
                let pointer = access.operands().nth(pointer_position(access)? as usize)?;
                let mut locals = names.locals(names.function(self.accesses[at])?);
                let mut text = String::new();
                match locals.find(|&local| names.value(local) == Some(pointer)) {
                    Some(local) => names.write_local_name(local, &mut text),
                    None => text = names.module(self.accesses[at]).operand_text(pointer, false),
                }
                Some((pointer.type_of().to_string(), text))
            };
            let (of, pointer) = pointer_of(access).expect("it is an access");
            let text = match self.random.u8(..4) {
                0 => format!("store i32 {}, {of} {pointer}", self.random.u16(..)),
                1 => format!("load i32, {of} {pointer}"),
                2 if access.opcode() == Some(Opcode::LLVMStore) && self.accesses.len() > 2 => {
                    self.accesses.swap_remove(at);
                    return Edit::Erase(name);
                }
                2 => continue,
                _ => {
                    let earlier = access
                        .as_instruction()
                        .expect("it is one")
                        .block()
                        .instructions()
                        .take_while(|it| **it != access);
                    let Some(other) = earlier.filter(|it| pointer_position(**it).is_some()).last() else {
                        continue;
                    };
                    let Some((_, value)) = pointer_of(*other).filter(|it| it.0 == of && it.1 != pointer)
                    else {
                        continue;
                    };
                    return Edit::ReplaceOperand {
                        user: name,
                        position: pointer_position(access).expect("it is an access"),
                        value,
                    };
                }
            };
            return Edit::Insert { before: name, text };
        }
    }
}

fn pointer_position(value: Value<'_>) -> Option<u32> {
    [Opcode::LLVMLoad, Opcode::LLVMStore]
        .iter()
        .position(|&it| value.opcode() == Some(it))
        .map(|at| at as u32)
}
