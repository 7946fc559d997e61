//! Globals and constants.

use irlog_engine::Word;
use irlog_engine::builtin::float;
use irlog_llvm::{Global, GlobalKind, Lasting, Shape, Value};

use crate::Extractor;
use crate::catalog::Spelling;
use crate::schema::Schema;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Key {
    kind: &'static str,
    /// Its type, its operands, and any other entity that it is made of.
    parts: Vec<Word>,
    /// Whatever else tells it from other constants.
    detail: Vec<u8>,
}

impl<'m> Extractor<'_, '_, 'm> {
    pub fn global(&mut self, global: Global<'m>, id: Word) {
        let start = self.all.begin_entity();
        self.root = id;
        self.every_value(*global, id);
        let (points_to, referent) =
            (self.type_id(global.value_type()), global.referent().map(|it| self.constant(it)));
        let out = &mut self.all.out;
        let [kind, linkage, visibility] =
            [global.constant_kind(), global.linkage(), global.visibility()].map(|it| out.keyword(it));
        out.add(Schema::constant_kind, [id, kind]);
        out.add(Schema::linkage, [id, linkage]);
        out.add(Schema::visibility, [id, visibility]);
        out.add(Schema::global_type, [id, points_to]);
        global.is_definition().then(|| out.add(Schema::defined, [id]));
        global.alignment().inspect(|&bytes| out.add(Schema::alignment, [id, bytes.into()]));
        global.section().inspect(|section| out.add(Schema::section, [id, out.heap.symbol(section)]));
        if out.needs(Schema::comdat) {
            global.comdat().inspect(|name| out.add(Schema::comdat, [id, out.text(name)]));
        }
        if out.needs(Schema::module_assembly) && !self.module.assembly().is_empty() {
            let text = *self.assembly.get_or_insert_with(|| out.text(self.module.assembly()));
            out.add(Schema::module_assembly, [id, text]);
        }
        if out.needs(Schema::symbol_name) {
            out.add(Schema::symbol_name, [id, out.text(global.name())]);
        }
        if out.needs(Schema::demangled_name) {
            out.add(
                Schema::demangled_name,
                [id, out.heap.symbol(&demangle(&String::from_utf8_lossy(global.name())))],
            );
        }
        if out.needs(Schema::global_module) {
            let triple = self.module.triple();
            let architecture = triple.split('-').next().unwrap_or_default();
            let [file, triple, architecture] =
                [self.module.name(), &triple, architecture].map(|it| out.heap.symbol(it));
            out.add(Schema::global_module, [id, file, triple, architecture]);
        }
        let refers = match global.kind() {
            GlobalKind::Function => Schema::personality,
            GlobalKind::Variable => Schema::initializer,
            GlobalKind::Alias => Schema::global_alias,
            GlobalKind::IFunc => Schema::ifunc_resolver,
        };
        referent.inspect(|&referent| out.add(refers, [id, referent]));
        (global.kind() == GlobalKind::Variable).then(|| out.add(Schema::global_variable, [id]));
        if let Some(function) = global.as_function() {
            out.add(Schema::function, [id]);
            out.add(Schema::alloca_space, [id, self.module.alloca_space().into()]);
            out.add(Schema::calling_convention, [id, function.calling_convention().into()]);
            function.intrinsic().inspect(|name| out.add(Schema::intrinsic, [id, out.text(name)]));
            self.attributes(*global, id, function.parameter_count());
            for (kind, data) in [("prefix", function.prefix_data()), ("prologue", function.prologue_data())] {
                if let Some(data) = data {
                    let row = [id, self.all.out.keyword(kind), self.constant(data)];
                    self.all.out.add(Schema::function_data, row);
                }
            }
        }
        self.all.end_entity(start, Some(id));
    }

    /// The id of a value that belongs to no function. Its facts are written when it is first met.
    #[inline]
    pub fn constant(&mut self, value: Value<'m>) -> Word {
        let id = self.shared.get(&value).copied().unwrap_or_else(|| self.new_constant(value));
        self.all.note_use(id)
    }

    /// Operands first, with a stack of its own: bitcode can nest constants deeply.
    fn new_constant(&mut self, value: Value<'m>) -> Word {
        let mut todo = vec![value];
        while let Some(&next) = todo.last() {
            let waiting = todo.len();
            todo.extend(operands(next).filter(|operand| !self.shared.contains_key(operand)));
            if todo.len() == waiting {
                todo.pop();
                if !self.shared.contains_key(&next) {
                    let id = self
                        .all
                        .catalog
                        .symbols
                        .id_of(next, self.module, self.index)
                        .unwrap_or_else(|| self.exclusively(|it| it.intern(next)));
                    self.shared.insert(next, id);
                }
            }
        }
        self.shared[&value]
    }

    fn intern(&mut self, value: Value<'m>) -> Word {
        let start = self.all.begin_entity();
        let operands: Vec<Word> = operands(value).map(|operand| self.constant(operand)).collect();
        let (key, node) = (self.key(value, &operands), value.as_metadata());
        let (spelling, handle) = match node {
            Some(node) => (Spelling::AsOperand, Some(Lasting::Metadata(node))),
            None if key.kind == "metadata" => (Spelling::Text(self.module.operand_text(value, true)), None),
            None => (Spelling::OfHandle, Some(Lasting::Constant(value))),
        };
        let known = self.all.keys.constants.get(&key).copied();
        let id = known.unwrap_or_else(|| self.all.catalog.add_shared());
        handle.into_iter().for_each(|handle| self.all.catalog.set_handle(id, self.handle(handle)));
        if known.is_none() {
            self.all.keys.constants.insert(key, id);
            self.all.catalog.get_mut(id).spelling = spelling;
            self.every_value(value, id);
            self.operation(value, value.opcode(), id, &operands);
            self.contents(value, id);
        }
        self.all.end_entity(start, known.is_none().then_some(id));
        id
    }

    /// It has no name of a global or number of a node, which may change while the constant does not.
    fn key(&mut self, value: Value<'m>, operands: &[Word]) -> Key {
        let (kind, mut parts) =
            (value.constant_kind(), [&[self.type_id(value.type_of())], operands].concat());
        parts.extend(value.gep_source_type().map(|of| self.type_id(of)));
        let detail = match (kind, value.signed()) {
            (_, Some(integer)) => integer.to_le_bytes().to_vec(),
            ("aggregate" | "null" | "zeroinitializer" | "undef" | "poison", _) => Vec::new(),
            ("data", _) => value.data().to_vec(),
            _ if let Some(node) = value.as_metadata() => {
                parts.push(self.node(node));
                Vec::new()
            }
            _ if let Some((function, rank)) = value.block_address() => {
                parts.push(self.constant(**function));
                rank.to_le_bytes().to_vec()
            }
            // Its keywords come before its operands.
            _ if !operands.is_empty() => self
                .module
                .operand_text(value, false)
                .bytes()
                .take_while(|byte| !b"@%".contains(byte))
                .collect(),
            _ => self.module.operand_text(value, false).into_bytes(),
        };
        Key { kind, parts, detail }
    }

    fn contents(&mut self, value: Value<'m>, id: Word) {
        if let Some(node) = value.as_metadata() {
            let node = self.node(node);
            self.all.out.add(Schema::metadata_operand, [id, node]);
        }
        let out = &mut self.all.out;
        let kind = out.keyword(value.constant_kind());
        out.add(Schema::constant_kind, [id, kind]);
        value.signed().inspect(|&integer| out.add(Schema::integer_value, [id, integer as Word]));
        value.unsigned().inspect(|&integer| out.add(Schema::unsigned_value, [id, integer]));
        value.float().inspect(|&number| out.add(Schema::float_value, [id, float(number)]));
        if value.float().is_some_and(|number| number.to_bits() == 0) {
            let flag = out.keyword("positive_zero");
            out.add(Schema::flag, [id, flag]);
        }
        value.assembly().inspect(|text| out.add(Schema::assembly_text, [id, out.text(text)]));
        let data = value.data();
        if data.is_empty() || !out.needs_any(&[Schema::data_element, Schema::string_value]) {
            return;
        }
        let (Shape::Array { length, .. } | Shape::Vector { length, .. }) = value.type_of().shape() else {
            return;
        };
        let width = data.len() / length as usize;
        for (position, element) in (0..).zip(data.chunks(width)) {
            let mut bits = [0; 8];
            bits[if cfg!(target_endian = "big") { 8 - width } else { 0 }..][..width].copy_from_slice(element);
            out.add(Schema::data_element, [id, position, Word::from_ne_bytes(bits)]);
        }
        if let (1, Ok(text)) = (width, std::str::from_utf8(data.strip_suffix(&[0]).unwrap_or(data))) {
            out.add(Schema::string_value, [id, out.heap.symbol(text)]);
        }
    }
}

fn operands(constant: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    constant.operands().filter(|operand| operand.as_block().is_none())
}

/// The C++ or Rust name of `symbol`, or `symbol` itself if it is not mangled.
pub fn demangle(symbol: &str) -> String {
    // Rust's older scheme is also valid C++, so it is tried first. It ends in a hash, which `{:#}` leaves out.
    let rust = rustc_demangle::try_demangle(symbol).ok().map(|name| format!("{name:#}"));
    let cpp = || cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"))?.demangle().ok();
    rust.or_else(cpp).unwrap_or_else(|| symbol.into())
}
