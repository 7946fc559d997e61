// The programs in Crepe, which has one thread. It has no lattices, and so no `distances`.
// This is included once for each width of `Id`, as Crepe's macro does not work inside another.

pub fn run(program: &str, job: &crate::Job) {
    match program {
        "closure" => closure::run(job),
        "generation" => generation::run(job),
        "andersen" => andersen::run(job),
        "cspa" => cspa::run(job),
        "triangle" => triangle::run(job),
        "strings" => strings::run(job),
        _ => panic!("there is no program {program}"),
    }
}

mod closure {
    use super::Id;

    crepe::crepe! {
        @input struct Edge(Id, Id);
        @output struct Path(Id, Id);
        Path(x, y) <- Edge(x, y);
        Path(x, z) <- Path(x, y), Edge(y, z);
    }

    pub fn run(job: &crate::Job) {
        let mut program = Crepe::new();
        program.extend(job.read("edge").map(|[a, b]| Edge(a, b)));
        let (rows,) = program.run_with_hasher::<rustc_hash::FxBuildHasher>();
        job.finish(rows.len(), rows.iter(), |Path(a, b)| format!("{a}\t{b}"))
    }
}

mod generation {
    use super::Id;

    crepe::crepe! {
        @input struct Edge(Id, Id);
        @output struct Same(Id, Id);
        Same(x, y) <- Edge(parent, x), Edge(parent, y), (x != y);
        Same(x, y) <- Same(a, b), Edge(a, x), Edge(b, y);
    }

    pub fn run(job: &crate::Job) {
        let mut program = Crepe::new();
        program.extend(job.read("edge").map(|[a, b]| Edge(a, b)));
        let (rows,) = program.run_with_hasher::<rustc_hash::FxBuildHasher>();
        job.finish(rows.len(), rows.iter(), |Same(a, b)| format!("{a}\t{b}"))
    }
}

mod andersen {
    use super::Id;

    crepe::crepe! {
        @input struct Address(Id, Id);
        @input struct Assign(Id, Id);
        @input struct Load(Id, Id);
        @input struct Store(Id, Id);
        @output struct Points(Id, Id);
        Points(p, object) <- Address(p, object);
        Points(p, object) <- Points(q, object), Assign(p, q);
        Points(p, object) <- Load(p, q), Points(q, slot), Points(slot, object);
        Points(slot, object) <- Store(p, q), Points(p, slot), Points(q, object);
    }

    pub fn run(job: &crate::Job) {
        let mut program = Crepe::new();
        program.extend(job.read("address").map(|[a, b]| Address(a, b)));
        program.extend(job.read("assign").map(|[a, b]| Assign(a, b)));
        program.extend(job.read("load").map(|[a, b]| Load(a, b)));
        program.extend(job.read("store").map(|[a, b]| Store(a, b)));
        let (rows,) = program.run_with_hasher::<rustc_hash::FxBuildHasher>();
        job.finish(rows.len(), rows.iter(), |Points(a, b)| format!("{a}\t{b}"))
    }
}

mod cspa {
    use super::Id;

    crepe::crepe! {
        @input struct Assign(Id, Id);
        @input struct Dereference(Id, Id);
        struct Flow(Id, Id);
        struct MemoryAlias(Id, Id);
        @output struct ValueAlias(Id, Id);
        Flow(y, x) <- Assign(y, x);
        Flow(x, x) <- Assign(x, _);
        Flow(x, x) <- Assign(_, x);
        MemoryAlias(x, x) <- Assign(x, _);
        MemoryAlias(x, x) <- Assign(_, x);
        Flow(x, y) <- MemoryAlias(z, y), Assign(x, z);
        Flow(x, y) <- Flow(x, z), Flow(z, y);
        MemoryAlias(x, w) <- ValueAlias(y, z), Dereference(y, x), Dereference(z, w);
        ValueAlias(x, y) <- Flow(z, x), Flow(z, y);
        ValueAlias(x, y) <- MemoryAlias(z, w), Flow(z, x), Flow(w, y);
    }

    pub fn run(job: &crate::Job) {
        let mut program = Crepe::new();
        program.extend(job.read("assign").map(|[a, b]| Assign(a, b)));
        program.extend(job.read("dereference").map(|[a, b]| Dereference(a, b)));
        let (rows,) = program.run_with_hasher::<rustc_hash::FxBuildHasher>();
        job.finish(rows.len(), rows.iter(), |ValueAlias(a, b)| format!("{a}\t{b}"))
    }
}

mod triangle {
    use super::Id;

    crepe::crepe! {
        @input struct Edge(Id, Id);
        @output struct Triangle(Id, Id, Id);
        Triangle(a, b, c) <- Edge(a, b), Edge(b, c), Edge(c, a);
    }

    pub fn run(job: &crate::Job) {
        let mut program = Crepe::new();
        program.extend(job.read("edge").map(|[a, b]| Edge(a, b)));
        let (rows,) = program.run_with_hasher::<rustc_hash::FxBuildHasher>();
        job.finish(rows.len(), rows.iter(), |Triangle(a, b, c)| format!("{a}\t{b}\t{c}"))
    }
}

mod strings {
    crepe::crepe! {
        @input struct Entry(&'static str, &'static str, &'static str);
        struct Path(&'static str, &'static str);
        @output struct Source(&'static str, &'static str);
        Path("root", "");
        Path(id, [above, "/", name].concat().leak()) <- Path(parent, above), Entry(id, parent, name);
        Source(id, text) <- Path(id, text), (text.contains(".rs"));
        Source(parent, text) <- Source(id, text), Entry(id, parent, _);
    }

    pub fn run(job: &crate::Job) {
        let mut program = Crepe::new();
        program.extend(job.cells("entry").map(|[a, b, c]| Entry(a, b, c)));
        let (rows,) = program.run_with_hasher::<rustc_hash::FxBuildHasher>();
        job.finish(rows.len(), rows.iter(), |Source(id, path)| format!("{id}\t{path}"))
    }
}
