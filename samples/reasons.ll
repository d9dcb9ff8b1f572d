; Each function takes one of the quieter ways out of the inliner, the vectoriser or the unroller.
target triple = "aarch64-unknown-linux-gnu"

; Its cost is low, but the two garbage collectors differ.
define void @tick() gc "erlang" {
  ret void
}

define void @clock() gc "ocaml" {
  call void @tick()
  ret void
}

define void @pinned(ptr noalias %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret void
}

define void @wide(ptr noalias %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i128, ptr %a, i64 %i
  %old = load i128, ptr %at
  %new = add i128 %old, 1
  store i128 %new, ptr %at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The store of the last iteration's value cannot be moved after the load of this one's.
define void @lagging(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %last = phi i32 [ 0, %entry ], [ %now, %loop ]
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %last, ptr %to
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %now = load i32, ptr %from
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The index wraps within the loop's 256 iterations, so the check that it does not can only fail.
define i32 @wrapping(ptr noalias %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %low = and i64 %i, 7
  %at = getelementptr inbounds i32, ptr %a, i64 %low
  %old = load i32, ptr %at
  store i32 %sum, ptr %at
  %more = add i32 %sum, 3
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

define i32 @chased(ptr %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %node = phi ptr [ %first, %entry ], [ %link, %loop ]
  %link = load ptr, ptr %node
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !2
exit:
  %value = load i32, ptr %link
  ret i32 %value
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 1}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 4}
