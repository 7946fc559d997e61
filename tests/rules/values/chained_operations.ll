; Each step combines two sets of integers, so unbounded sets would be squared ten times before the first is given up.
; HOLDS: has_few_integers(@mix:%a0)
; ABSENT: has_few_integers(@mix:%a10)
; HOLDS: potential_integer(@mix:%sum, 3000019)
; HOLDS: potential_integer(@mix:%sum, 8000046)
define i64 @mix(i1 %p, i1 %q) {
  %a0 = select i1 %p, i64 1000003, i64 7000037
  %b0 = select i1 %q, i64 2000016, i64 1000009
  %sum = add i64 %a0, %b0
  %a1 = mul i64 %a0, %b0
  %b1 = xor i64 %b0, %a1
  %a2 = mul i64 %a1, %b1
  %b2 = xor i64 %b1, %a2
  %a3 = mul i64 %a2, %b2
  %b3 = xor i64 %b2, %a3
  %a4 = mul i64 %a3, %b3
  %b4 = xor i64 %b3, %a4
  %a5 = mul i64 %a4, %b4
  %b5 = xor i64 %b4, %a5
  %a6 = mul i64 %a5, %b5
  %b6 = xor i64 %b5, %a6
  %a7 = mul i64 %a6, %b6
  %b7 = xor i64 %b6, %a7
  %a8 = mul i64 %a7, %b7
  %b8 = xor i64 %b7, %a8
  %a9 = mul i64 %a8, %b8
  %b9 = xor i64 %b8, %a9
  %a10 = mul i64 %a9, %b9
  %b10 = xor i64 %b9, %a10
  ret i64 %b10
}
