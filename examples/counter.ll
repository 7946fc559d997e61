define i32 @count(ptr noalias %total, ptr %log, i1 %verbose) {
entry:
  store i32 1, ptr %total
  br i1 %verbose, label %note, label %done
note:
  store i32 2, ptr %log
  br label %done
done:
  %sum = load i32, ptr %total
  %last = load i32, ptr %log
  ret i32 %sum
}
