//! The names of the relations and types that `rules/schema.dl` declares, and a writer for their tuples.

use irlog_engine::{Heap, Ownership, Part, Plan, RelationId, Table, Word};
use rustc_hash::FxHashMap;

use crate::Names;

pub const ENTITY_TYPES: &[(&str, Ownership)] = &[
    ("Inst", Ownership::Owned),
    ("Block", Ownership::Owned),
    ("Argument", Ownership::Owned),
    ("Constant", Ownership::Shared),
    ("Type", Ownership::Shared),
    ("Metadata", Ownership::Shared),
];

macro_rules! relations {
    ($($name:ident)*) => {
        /// Spelled as in the rule file.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        pub(crate) enum Schema { $($name),* }

        pub const RELATIONS: &[&str] = &[$(stringify!($name)),*];
    };
}

relations! {
    name value_type opcode operand pointer_operand flag alignment source_location source_frame source_variable function global_variable defined
    symbol_name demangled_name linkage visibility section comdat global_module module_assembly alloca_space global_type initializer global_alias
    ifunc_resolver personality function_data intrinsic calling_convention argument block block_entry address_taken_block instruction
    instruction_function next_instruction first_instruction terminator successor predecessor block_rank
    immediate_dominator dominator_span immediate_post_dominator post_dominator_span branch switch
    switch_case invoke return_value alloca load store atomicrmw cmpxchg atomic failure_ordering gep gep_term
    gep_scalable_term gep_source_type binary cast compare select phi aggregate_index shuffle_mask call
    call_type call_argument bundle bundle_operand attribute string_attribute parameter_attribute
    parameter_type parameter_range captures memory_excludes constant_kind integer_value unsigned_value
    float_value data_element string_value assembly_text type_kind type_size scalable_type_size type_alignment integer_type
    pointer_type non_integral_type element_type field_type signature_type variadic_type metadata
    metadata_kind metadata_operand metadata_length metadata_child metadata_string metadata_integer metadata_symbol
}

/// Puts each tuple in the part that owns its first column, and drops those that the plan does not need.
pub(crate) struct Writer<'p> {
    relations: Vec<Option<RelationId>>,
    /// The same, in rising order.
    pub needed: Vec<RelationId>,
    pub heap: &'p Heap,
    keywords: FxHashMap<*const str, Word>,
    pub shared: Part,
    /// The partition that is being filled.
    pub local: Part,
}

impl<'p> Writer<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let (needed, by_name): (Vec<_>, FxHashMap<_, _>) = plan.all_provided().map(|it| (it.1, it)).unzip();
        Self {
            relations: RELATIONS.iter().map(|name| by_name.get(name).copied()).collect(),
            needed,
            heap: plan.program().heap(),
            keywords: FxHashMap::default(),
            shared: Part::new(plan),
            local: Part::new(plan),
        }
    }

    #[inline]
    pub fn relation(&self, relation: Schema) -> Option<RelationId> {
        self.relations[relation as usize]
    }

    #[inline]
    pub fn needs(&self, relation: Schema) -> bool {
        self.relation(relation).is_some()
    }

    #[inline]
    fn table(&mut self, relation: Schema, first: Word) -> Option<&mut Table> {
        let id = self.relation(relation)?;
        Some(if first >> 32 == 0 { &mut self.shared } else { &mut self.local }.table(id))
    }

    pub fn needs_any(&self, relations: &[Schema]) -> bool {
        relations.iter().any(|&relation| self.needs(relation))
    }

    /// For a tuple that is written only once.
    #[inline]
    pub fn add<const N: usize>(&mut self, relation: Schema, row: [Word; N]) {
        self.table(relation, row[0]).into_iter().for_each(|table| table.push_distinct(&row));
    }

    /// For a tuple that the IR may state twice.
    pub fn add_repeatable<const N: usize>(&mut self, relation: Schema, row: [Word; N]) {
        self.table(relation, row[0]).into_iter().for_each(|table| table.insert(&row));
    }

    pub fn add_shared_names(&mut self, names: &Names<'_>) {
        if self.needs(Schema::name) {
            names.shared().for_each(|id| self.add(Schema::name, [id, self.heap.symbol(&names.name(id))]));
        }
    }

    /// The symbol for a fixed word. It is found by address, which is quicker than by content.
    pub fn keyword(&mut self, word: &'static str) -> Word {
        *self.keywords.entry(word).or_insert_with(|| self.heap.symbol(word))
    }

    pub fn text(&self, bytes: &[u8]) -> Word {
        self.heap.symbol(&String::from_utf8_lossy(bytes))
    }
}
