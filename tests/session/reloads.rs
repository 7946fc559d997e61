//! Reading a module again: what keeps its key, and what does not.

use irlog::Error;

use crate::{Checked, NAMING, STOCK, everything, filter, module, opt, outputs};

/// Rotation puts a copy of the header before the loop.
const ROTATED: &str = "
    define i32 @f(ptr %p, ptr noalias %q, i32 %n) {
    entry:
      br label %head
    head:
      %i = phi i32 [ 0, %entry ], [ %next, %body ]
      store i32 %i, ptr %p
      %kept = load i32, ptr %q
      %more = icmp slt i32 %i, %n
      br i1 %more, label %body, label %done
    body:
      %seen = load i32, ptr %p
      store i32 %seen, ptr %q
      %next = add i32 %i, 1
      br label %head
    done:
      %last = load i32, ptr %p
      ret i32 %last
    }";

#[test]
fn a_rotated_loop_has_the_clobbers_of_its_copied_header() {
    let analysis = outputs("clobber, summary_clobber, memory_phi");
    let mut checked = Checked::open(&analysis, &[("m", ROTATED)]);
    let change = checked.reload("m", &opt("loop-mssa(loop-rotate)", ROTATED));
    let lines = checked.lines(&change);
    for line in [
        "-clobber @f:%last @f:%head#1",
        "+clobber @f:%last @f:%done",
        "+clobber @f:%entry#0 @f",
        "+memory_phi @f:%body",
    ] {
        assert!(lines.contains(&line.into()), "{line}\n{lines:#?}\n{}", checked.text());
    }
}

/// Unswitching on `%c` copies the loop. In the copy for false nothing reaches the store to `%p`, so it is dropped, and the
/// copied load must not be left with the original as its clobber.
const UNSWITCHED: &str = "
    define void @f(ptr noalias %p, ptr noalias %q, i1 noundef %c, i32 %n) {
    entry:
      br label %head
    head:
      %i = phi i32 [ 0, %entry ], [ %next, %latch ]
      br i1 %c, label %write, label %latch
    write:
      store i32 %i, ptr %p
      br label %latch
    latch:
      %seen = load i32, ptr %p
      store i32 %seen, ptr %q
      %next = add i32 %i, 1
      %more = icmp slt i32 %next, %n
      br i1 %more, label %head, label %done
    done:
      ret void
    }";

#[test]
fn an_unswitched_loop_that_loses_its_store_sees_live_on_entry_memory() {
    let analysis = outputs("clobber");
    let mut checked = Checked::open(&analysis, &[("m", UNSWITCHED)]);
    let unswitched = opt("loop-mssa(simple-loop-unswitch<nontrivial>)", UNSWITCHED);
    assert_eq!([", ptr %p, align", "store i32 %i"].map(|text| unswitched.matches(text).count()), [3, 1]);
    checked.reload("m", &unswitched);
    let loads: Vec<_> =
        checked.rows().remove(0).into_iter().filter(|row| row[0].starts_with("@f:%seen")).collect();
    assert_eq!(loads, [["@f:%seen.us", "@f:%write.us#0"], ["@f:%seen", "@f"]]);
}

/// The indirect call is a MemoryDef. Its copy before the loop calls a function that touches no memory, and is none.
#[test]
fn a_memory_def_whose_rotated_copy_is_none_is_passed_over() {
    let ir = "
        declare void @idle() memory(none)
        define i32 @f(ptr %p, ptr %handler, i32 %n) {
        entry:
          store i32 0, ptr %p
          br label %head
        head:
          %callee = phi ptr [ @idle, %entry ], [ %handler, %body ]
          call void %callee()
          %seen = load i32, ptr %p
          %more = icmp slt i32 %seen, %n
          br i1 %more, label %body, label %done
        body:
          store i32 %n, ptr %handler
          br label %head
        done:
          ret i32 %seen
        }";
    let analysis = outputs("clobber, memory_def, defining_access, memory_phi_operand");
    let mut checked = Checked::open(&analysis, &[("m", ir)]);
    let rotated = opt("loop-mssa(loop-rotate)", ir);
    assert!(rotated.contains("call void @idle()"), "{rotated}");
    let change = checked.reload("m", &rotated);
    let lines = checked.lines(&change);
    assert!(lines.contains(&"+clobber @f:%seen1 @f:%entry#0".into()), "{lines:#?}{rotated}");
}

#[test]
fn renumbering_changes_nothing() {
    let ir = |[first, second]: [u8; 2], [a, b, c, d, e]: [u8; 5]| {
        let mut strings = [
            format!("@.str.{first} = private constant [2 x i8] c\"a\\00\"\n"),
            format!("@.str.{second} = private constant [3 x i8] c\"ab\\00\"\n"),
        ];
        strings.sort();
        strings.concat()
            + &format!(
                "%{a} = type {{ i32, i8 }}
                @table = global [1 x ptr] [ptr getelementptr (i8, ptr @.str.{second}, i64 1)]
                declare void @use(ptr) #{a}
                define void @f(ptr %{a}) #{b} {{
                  %{} = getelementptr %{a}, ptr %{a}, i32 0, i32 1
                  store ptr @.str.{first}, ptr %{0}, !alias.scope !{b}
                  call void @llvm.experimental.noalias.scope.decl(metadata !{b})
                  call void @use(ptr @.str.{second}) #{b}, !noalias !{b}, !own !{e}
                  ret void
                }}
                attributes #{a} = {{ nounwind }}
                attributes #{b} = {{ cold }}
                !{b} = !{{!{c}}}
                !{c} = distinct !{{!{c}, !{d}}}
                !{d} = distinct !{{!{d}}}
                !{e} = !{{!\"text\", i32 3}}",
                a + 5
            )
    };
    let analysis = everything(&NAMING);
    let mut checked = Checked::open(&analysis, &[("m", &ir([1, 2], [0, 1, 2, 3, 4]))]);
    let change = checked.reload("m", &ir([8, 7], [9, 4, 3, 2, 1]));
    assert_eq!(checked.lines(&change), [""; 0]);
    assert_eq!(change.evaluated_functions().len(), 0);
}

#[test]
#[ignore = "needs clang-22"]
fn a_line_of_c_changes_its_own_facts_and_moves_source_locations() {
    let source = include_str!("stock.c");
    for level in ["-O0", "-O1", "-O2"] {
        let compile = |source: &str| {
            filter(&["clang-22", level, "-g", "-S", "-emit-llvm", "-xc", "-", "-o", "-"], source)
        };
        let analysis = everything(&NAMING);
        let mut checked = Checked::open(&analysis, &[("m", &compile(source))]);
        let change = checked
            .reload("m", &compile(&source.replace("  item->count += count;", "\n  item->count += count;")));
        assert_eq!(
            Vec::from_iter(change.relations().filter(|it| !change.added(it).is_empty())),
            ["source_location", "source_frame"]
        );
        let line = "  item->count += count;\n  printf(\"has %d\", count);";
        let change = checked.reload("m", &compile(&source.replace("  item->count += count;", line)));
        let lines = checked.lines(&change);
        let is_elsewhere =
            |line: &&String| ["@sell:", "@scale:", "@find:"].iter().any(|it| line.contains(it));
        let elsewhere = lines.iter().filter(is_elsewhere).filter(|line| !line[1..].starts_with("source_"));
        assert_eq!(Vec::from_iter(elsewhere), [""; 0], "{level}");
        assert!(level != "-O0" || !lines.iter().any(|line| line.starts_with("-opcode")), "{lines:#?}");
    }
}

/// A reload skips a function that looks unchanged, so every fact of a body has to show in its looks.
#[test]
fn every_small_change_to_a_body_is_noticed() {
    let ir = r#"
        %t = type { i32, i32 }
        @g = global i32 0
        declare i32 @callee(ptr, ...)
        define i32 @f(ptr %p, i32 %n, <2 x i32> %v, { i8, i8 } %s, float %x, i16 %unused) personality ptr null !dbg !5 {
        entry:
          %slot = alloca i16, align 8
          %a = add nsw i32 %n, 1, !dbg !7
          %y = fadd nnan float %x, %x
          %c = icmp slt i32 %a, %n
          %q = getelementptr inbounds %t, ptr %p, i32 %n, i32 1
          %l = load volatile i32, ptr %q, align 2, !mine !0
          store atomic i32 %l, ptr @g syncscope("one") release, align 4
          %r = atomicrmw xchg ptr %p, i32 1 monotonic
          %e = cmpxchg weak ptr %p, i32 1, i32 2 seq_cst acquire
          %w = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 3>
          %f = extractvalue { i8, i8 } %s, 1
          %i = insertvalue { i8, i8 } %s, i8 %f, 0
          %k = tail call fastcc range(i32 0, 9) i32 (ptr, ...) @callee(ptr byval(i64) align 16 %p, i32 %n) "key"="value" cold [ "tag"(i32 %n) ]
          switch i32 %n, label %left [ i32 5, label %right ]
        left:
          invoke void %p() to label %right unwind label %pad
        right:
          %m = phi i32 [ 3, %entry ], [ 4, %left ]
          ret i32 %m
        pad:
          %caught = landingpad i8 cleanup catch ptr null
          unreachable
        }
        !llvm.module.flags = !{!2}
        !llvm.dbg.cu = !{!3}
        !0 = !{!1}
        !1 = !{!"inner"}
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DICompileUnit(language: DW_LANG_C, file: !4)
        !4 = !DIFile(filename: "a.c", directory: "")
        !5 = distinct !DISubprogram(name: "f", file: !4, unit: !3, type: !DISubroutineType(types: !{}))
        !7 = !DILocation(line: 3, column: 9, scope: !5)"#;
    let changes = [
        ("type { i32, i32 }", "type { i64, i32 }"),
        ("i16 %unused", "i8 %unused"),
        ("alloca i16", "alloca i8"),
        ("align 8", "align 4"),
        ("add nsw", "add nuw"),
        ("add nsw", "sub nsw"),
        ("%n, 1,", "%n, 2,"),
        ("nnan", "ninf"),
        ("slt", "ult"),
        ("%a, %n", "%n, %a"),
        ("inbounds", "nuw"),
        ("volatile", ""),
        ("align 2", "align 1"),
        ("!mine", "!yours"),
        (", !mine !0", ""),
        ("!0 = !{!1}", "!0 = !{!1, !1}"),
        ("inner", "outer"),
        ("\"one\"", "\"two\""),
        ("release", "seq_cst"),
        ("xchg ptr", "add ptr"),
        ("weak", ""),
        ("acquire", "monotonic"),
        ("i32 3>", "i32 2>"),
        ("%s, 1", "%s, 0"),
        ("%f, 0", "%f, 1"),
        ("tail", "notail"),
        ("fastcc", "coldcc"),
        ("0, 9", "0, 8"),
        ("i32 (ptr, ...)", "i32 (ptr, i32)"),
        ("byval(i64)", "byval(i32)"),
        ("align 16", "align 32"),
        ("\"value\"", "\"other\""),
        ("cold [", "hot ["),
        ("\"tag\"", "\"label\""),
        ("i32 5, label", "i32 6, label"),
        ("cleanup", ""),
        ("[ 3, %entry ], [ 4, %left ]", "[ 3, %left ], [ 4, %entry ]"),
        ("line: 3", "line: 4"),
        ("column: 9", "column: 8"),
        ("a.c", "b.c"),
    ];
    let analysis = everything(&NAMING);
    let mut checked = Checked::open(&analysis, &[("m", ir)]);
    for (old, new) in changes {
        assert!(!checked.reload("m", &ir.replacen(old, new, 1)).is_empty(), "{old}");
        assert!(!checked.reload("m", ir).is_empty(), "{old}");
    }
    let analysis = outputs("name");
    let mut checked = Checked::open(&analysis, &[("m", ir)]);
    assert!(!checked.reload("m", &ir.replace("%slot", "%room")).is_empty());
}

#[test]
fn another_modules_definition_takes_over() {
    let weak = "define weak void @f(ptr %p) {\nentry:\n  store i8 1, ptr %p\n  ret void\n}\n@own = internal global i8 0";
    let strong = "define void @f(ptr %p) {\nentry:\n  %x = load i8, ptr %p\n  ret void\n}\n@own = internal global i8 1";
    let analysis = everything(&[]);
    let mut checked = Checked::open(&analysis, &[("a", weak), ("b", "declare void @f(ptr)")]);
    let change = checked.reload("b", strong);
    let lines = checked.lines(&change);
    assert!(
        ["-clobber @f:%entry#0 @f", "+clobber @f:%x @f", "+name a:@own a:@own"]
            .iter()
            .all(|it| lines.contains(&it.to_string()))
    );
    assert!(matches!(checked.step(|session| session.reload([module("a", strong)])), Err(Error::Link(_))));
    // The definition moves, which is valid only as one step.
    checked.step(|session| session.reload([module("a", strong), module("b", "; nothing")])).unwrap();
    let unknown = checked.step(|session| session.reload([module("c", "; nothing")])).err().unwrap();
    assert!(unknown.to_string().starts_with("there is no module `c`"));
}

#[test]
fn whole_pipelines_and_their_undoing_are_followed() {
    let analysis = everything(&[]);
    let mut checked = Checked::open(&analysis, &[("m", STOCK)]);
    let inlinable = STOCK.replace("noinline ", "");
    for passes in ["default<O3>", "reg2mem", "strip", "internalize,globaldce", "verify"] {
        assert!(!checked.reload("m", &opt(passes, &inlinable)).is_empty(), "{passes}");
    }
}
