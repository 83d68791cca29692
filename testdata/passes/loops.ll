declare void @barrier() convergent nounwind

; A constant count within the budget is unrolled fully.
; expect 200: store volatile
; expect 0: phi
define ptx_kernel void @short(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 200
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A larger one is unrolled 16 times.
; expect 16: store volatile
; expect 1: phi
define ptx_kernel void @long(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 304
  br i1 %more, label %loop, label %done
done:
  ret void
}

; #pragma unroll lifts the budget.
; expect 304: store volatile
; expect 0: phi
define ptx_kernel void @pragma(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 304
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; #pragma unroll 1 is obeyed.
; expect 1: store volatile
define ptx_kernel void @pragma_one(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 8
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; nvcc unrolls a run-time count by 4 and ptxas by 4 again. One more copy runs the remainder.
; expect 17: store volatile
; expect 0: warplint.opaque
define ptx_kernel void @run_time(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; ptxas leaves a loop with a division alone.
; expect 5: div i32
define ptx_kernel void @slow_path(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  %q = sdiv i32 %i, %n
  store volatile i32 %q, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A loop with a barrier can have no remainder, so it stays as it is.
; expect 1: store volatile
define ptx_kernel void @convergent(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %p
  call void @barrier()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.disable"}

; A break has been merged into the bound, and the pragma still unrolls the loop.
; expect 4: store volatile
; expect 0: phi
define ptx_kernel void @merged_break(ptr %out, i32 %rows) {
entry:
  %end = call i32 @llvm.smin.i32(i32 %rows, i32 4)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add nuw nsw i32 %i, 1
  %again = icmp slt i32 %next, %end
  br i1 %again, label %loop, label %done, !llvm.loop !900
done:
  ret void
}

; Without the pragma it stays a loop.
; expect 1: store volatile
define ptx_kernel void @merged_break_alone(ptr %out, i32 %rows) {
entry:
  %end = call i32 @llvm.smin.i32(i32 %rows, i32 8)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add nuw nsw i32 %i, 1
  %again = icmp slt i32 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}

; nvcc finds no count for an int that runs from a variable to a 64-bit bound.
; expect 1: store volatile
define ptx_kernel void @narrow_counter(ptr %out, i32 %first, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add nsw i32 %i, 1
  %wide = sext i32 %next to i64
  %again = icmp slt i64 %wide, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Nor for a 64-bit counter that steps by blockDim.x.
; expect 1: store volatile
define ptx_kernel void @narrow_step(ptr %out, i64 %n) {
entry:
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %step = zext i32 %threads to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr %out
  %next = add nsw i64 %i, %step
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()

!900 = distinct !{!900, !901}
!901 = !{!"llvm.loop.unroll.enable"}
