//! Each kind of edit in memory, and what it changes.

use irlog::Edit::*;

use crate::{Checked, STOCK, everything, outputs};

const DIAMOND: &str = "
    %pair = type { i32, i32 }
    @g = global i32 0
    define i32 @f(ptr noalias %p, i1 %c) {
    entry:
      %0 = load i32, ptr %p
      br i1 %c, label %then, label %done
    then:
      store i32 1, ptr %p
      br label %done
    done:
      %v = phi i32 [ %0, %entry ], [ 1, %then ]
      %1 = load i32, ptr %p
      ret i32 %1
    }";

#[test]
fn an_insertion_renumbers_values_and_keeps_their_keys() {
    let analysis = outputs("clobber");
    let mut checked = Checked::open(&analysis, &[("m", DIAMOND)]);
    let key = checked.session.describe(&["@f:%1"]).unwrap().remove(0).key;
    let text = "%9 = getelementptr %pair, ptr %p, i32 0, i32 1\nload i32, ptr %9".into();
    let change = checked.commit(&[Insert { before: "@f:%0", text }]);
    assert_eq!(checked.lines(&change), ["+clobber @f:%1 @f"]);
    let moved = checked.session.describe(&[key]).unwrap().remove(0);
    assert_eq!([moved.name, moved.text], ["@f:%3", "%3 = load i32, ptr %p, align 4"]);
}

#[test]
fn an_erased_instruction_has_its_old_name_and_its_key_is_refused() {
    let analysis = outputs("clobber");
    let mut checked = Checked::open(&analysis, &[("m", DIAMOND)]);
    let key = checked.session.describe(&["@f:%then#0"]).unwrap().remove(0).key;
    let change = checked.commit(&[Erase(&key)]);
    assert_eq!(
        checked.lines(&change),
        ["-clobber @f:%then#0 @f", "-clobber @f:%1 @f:%done", "+clobber @f:%1 @f"]
    );
    checked.commit(&[Insert { before: "@f:%then#0", text: "store i32 1, ptr %p".into() }]);
    assert_eq!(checked.refusal(&[Erase(&key)]), format!("the IR has no {key}"));
}

#[test]
fn an_operand_is_replaced_by_text_or_by_key() {
    let analysis = outputs("store");
    let mut checked = Checked::open(&analysis, &[("m", DIAMOND)]);
    let keys =
        checked.session.describe(&["@g", "@f:%0"]).unwrap().into_iter().map(|it| it.key).collect::<Vec<_>>();
    let replace =
        |position, value: &str| ReplaceOperand { user: "@f:%then#0", position, value: value.into() };
    let change = checked.commit(&[replace(1, &keys[0]), replace(0, &keys[1])]);
    assert_eq!(checked.lines(&change), ["-store @f:%then#0 i32 1 @f:%p", "+store @f:%then#0 @f:%0 @g"]);
    let change = checked.commit(&[replace(1, "getelementptr (i8, ptr @g, i64 4)"), replace(0, "7")]);
    assert_eq!(checked.lines(&change)[1], "+store @f:%then#0 i32 7 ptr getelementptr (i8, ptr @g, i64 4)");
}

#[test]
fn blocks_are_split_cloned_added_and_erased() {
    let analysis = outputs("clobber, phi");
    let mut checked = Checked::open(&analysis, &[("m", DIAMOND)]);
    let change = checked.commit(&[SplitBlock { before: "@f:%then#1", name: "tail".into() }]);
    assert_eq!(checked.lines(&change), ["-phi @f:%v @f:%then i32 1", "+phi @f:%v @f:%tail i32 1"]);
    let change = checked.commit(&[
        CloneBlocks { blocks: vec!["@f:%then", "@f:%tail"], suffix: ".copy".into() },
        Insert {
            before: "@f:%entry#1",
            text: "br i1 %c, label %then, label %new\nnew:\nbr label %then.copy".into(),
        },
        Erase("@f:%entry#1"),
        Erase("@f:%then.copy#0"),
    ]);
    assert_eq!(checked.lines(&change), ["-phi @f:%v @f:%entry @f:%0", "+phi @f:%v @f:%tail.copy i32 1"]);
    let change = checked.commit(&[
        ReplaceUses { of: "@f:%then", value: "%new".into() },
        Erase("@f:%then"),
        Erase("@f:%tail"),
    ]);
    assert!(checked.lines(&change).contains(&"+clobber @f:%1 @f".into()));
}

#[test]
fn functions_are_added_replaced_and_removed() {
    let analysis = outputs("calls, function_may_through");
    let mut checked = Checked::open(&analysis, &[("m", DIAMOND)]);
    let define = |body: &str| Define { text: format!("define void @h(ptr %q) {{\n{body}\nret void\n}}") };
    let call = Insert { before: "@f:%0", text: "call void @h(ptr @g)".into() };
    let change = checked.commit(&[define("store i32 0, ptr %q"), call]);
    assert_eq!(checked.lines(&change), ["+calls @f @h", "+function_may_through @h 0 write"]);
    let change = checked.commit(&[define("load i32, ptr %q")]);
    assert_eq!(
        checked.lines(&change),
        ["-function_may_through @h 0 write", "+function_may_through @h 0 read"]
    );
    assert_eq!(checked.refusal(&[Erase("@h")]), "`h` is erased, but still used");
    let change = checked.commit(&[Erase("@h"), Erase("@f:%entry#0")]);
    assert_eq!(checked.lines(&change), ["-calls @f @h", "-function_may_through @h 0 read"]);
}

#[test]
fn a_function_that_stops_being_internal_is_followed_by_its_callers() {
    let analysis = outputs("calls, linkage");
    let ir = "define internal void @h() {\nret void\n}\ndefine void @f() {\ncall void @h()\nret void\n}";
    let mut checked = Checked::open(&analysis, &[("m", ir)]);
    let change = checked.commit(&[Define { text: "define void @h() {\nret void\n}".into() }]);
    assert!(checked.lines(&change).contains(&"+linkage @h external".into()));
}

#[test]
fn a_store_that_debug_info_tracks_can_be_erased() {
    let analysis = outputs("clobber");
    let mut checked = Checked::open(&analysis, &[("m", STOCK)]);
    assert!(checked.session.describe(&["@main:%0#2"]).unwrap()[0].text.contains("!DIAssignID"));
    checked.refusal(&[Erase("@main:%0#2"), Erase("@main:%1")]);
    checked.commit(&[SplitBlock { before: "@main:%0#4", name: "rest".into() }, Erase("@main:%0#2")]);
    checked.commit(&[Erase("@main")]);
}

#[test]
fn removed_tuples_keep_their_names_when_an_edit_quotes_the_function() {
    let analysis = outputs("store");
    let body = "define i32 @\"f\"(ptr %p, i1 %c) {\nret i32 0\n}";
    for edit in [Erase("@\"f\":%then#0"), Define { text: body.into() }] {
        let mut checked = Checked::open(&analysis, &[("m", DIAMOND)]);
        let change = checked.commit(&[edit]);
        assert_eq!(checked.lines(&change), ["-store @f:%then#0 i32 1 @f:%p"]);
    }
}

#[test]
fn edits_that_fail_say_why_and_change_nothing() {
    let analysis = everything(&[]);
    let mut checked = Checked::open(&analysis, &[("m", DIAMOND)]);
    let insert = |text: &str| Insert { before: "@f:%0", text: text.into() };
    let cases = [
        (insert("store i32 1, ptr %nowhere"), "edit 2: use of undefined value '%nowhere'"),
        (
            insert("store i32 %1, ptr %p"),
            "the edits leave @f invalid: Instruction does not dominate all uses!",
        ),
        (insert("%v = add i32 1, 2"), "edit 2: %v is defined already"),
        (
            insert("store ptr blockaddress(@f, %then), ptr %p"),
            "edit 2: an edit cannot take the address of a block",
        ),
        (Erase("@f:%0"), "an unnamed value is erased, but still used"),
        (
            Erase("@f:%done#2"),
            "the edits leave @f invalid: Basic Block in function 'f' does not have terminator!",
        ),
        (Erase("@f:%then#0"), "edit 2: there is no @f:%then#0"),
        (Erase("@f:%p"), "edit 2: only an instruction, a block or a function can be erased"),
        (ReplaceOperand { user: "@f:%0", position: 1, value: "%p".into() }, "edit 2: it has only 1 operands"),
        (ReplaceOperand { user: "@f:%0", position: 0, value: "%c".into() }, "edit 2: %c has another type"),
        (SplitBlock { before: "@f:%0", name: "then".into() }, "edit 2: %then is not free"),
        (Define { text: "define void @g() {\nret void\n}".into() }, "edit 2: @g exists already, and differs"),
    ];
    for (edit, message) in cases {
        let refusal = checked.refusal(&[Erase("@f:%then#0"), edit]);
        assert!(refusal.starts_with(message), "{refusal}");
    }
    assert!(!checked.commit(&[Erase("@f:%then#0")]).is_empty());
}

#[test]
fn an_edit_in_a_callee_reaches_its_callers_and_no_other_function() {
    let caller = |name: &str, callee: &str| {
        format!(
            "define i32 @{name}() {{\nentry:\n  call void @{callee}()\n  %x = load i32, ptr @g\n  ret i32 %x\n}}\n"
        )
    };
    let callees = "@g = global i32 0
        define void @leaf() {\nentry:\n  ret void\n}
        define void @middle() {\nentry:\n  call void @leaf()\n  ret void\n}
        define void @other() {\nentry:\n  ret void\n}\n";
    let callers = "@g = external global i32\ndeclare void @middle()\ndeclare void @other()\n".to_owned()
        + &caller("top", "middle")
        + &caller("bystander", "other");
    let analysis = outputs("clobber, summary_clobber");
    let mut checked = Checked::open(&analysis, &[("callers", &callers), ("callees", callees)]);
    let change = checked.commit(&[Insert { before: "@leaf:%entry#0", text: "store i32 1, ptr @g".into() }]);
    let expected = [
        "-summary_clobber @top:%x @top",
        "+clobber @leaf:%entry#0 @leaf",
        "+summary_clobber @top:%x @top:%entry#0",
        "+summary_clobber @leaf:%entry#0 @leaf",
    ];
    assert_eq!(checked.lines(&change), expected);
    assert_eq!(checked.evaluated(&change), ["@top", "@leaf", "@middle"]);
    // The summary stays as it is, so the callers are left alone.
    let change = checked.commit(&[Insert { before: "@leaf:%entry#0", text: "store i32 2, ptr @g".into() }]);
    assert_eq!(checked.evaluated(&change), ["@leaf"]);
}

#[test]
fn new_constants_and_functions_disturb_no_other_function() {
    let analysis = outputs("clobber");
    let mut checked = Checked::open(&analysis, &[("m", STOCK)]);
    let text = "@h = global [9 x i16] zeroinitializer\ndefine void @new() {\nstore i16 77, ptr @h\ncall void @llvm.trap()\nret void\n}";
    let change = checked.commit(&[Define { text: text.into() }]);
    assert_eq!(checked.evaluated(&change), ["@new"]);
}
