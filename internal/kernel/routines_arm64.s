// NEON versions of the twins in twin.go, written out because avo has no arm64.

#include "textflag.h"

// Go's assembler lacks these instructions. All work on four floats, and take
// register numbers: d = n op m.
#define ADD4(m, n, d) WORD $(0x4E20D400 | (m<<16) | (n<<5) | d)
#define SUB4(m, n, d) WORD $(0x4EA0D400 | (m<<16) | (n<<5) | d)
#define MAX4(m, n, d) WORD $(0x4E20F400 | (m<<16) | (n<<5) | d)
#define ADD_PAIRS(m, n, d) WORD $(0x6E20D400 | (m<<16) | (n<<5) | d)
#define SQRT4(n, d) WORD $(0x6EA1F800 | (n<<5) | d)
#define WIDEN_LOW(n, d) WORD $(0x0E217800 | (n<<5) | d)
#define WIDEN_HIGH(n, d) WORD $(0x4E217800 | (n<<5) | d)

#define ZERO(a, b, c, d) VEOR a.B16, a.B16, a.B16; VEOR b.B16, b.B16, b.B16; VEOR c.B16, c.B16, c.B16; VEOR d.B16, d.B16, d.B16

// A reduction takes 16 numbers a turn: a in V4-V7, b in V8-V11, sums in V0-V3.
#define BEGIN MOVD a_base+0(FP), R0; MOVD a_len+8(FP), R2; MOVD b_base+24(FP), R1; ZERO(V0, V1, V2, V3); CBZ R2, done
#define LOAD_A VLD1.P 64(R0), [V4.S4, V5.S4, V6.S4, V7.S4]
#define LOAD_B VLD1.P 64(R1), [V8.S4, V9.S4, V10.S4, V11.S4]
#define LOAD_HALVES VLD1.P 32(R1), [V12.H8, V13.H8]; WIDEN_LOW(12, 8); WIDEN_HIGH(12, 9); WIDEN_LOW(13, 10); WIDEN_HIGH(13, 11)
#define SUBTRACT SUB4(4, 8, 8); SUB4(5, 9, 9); SUB4(6, 10, 10); SUB4(7, 11, 11)
#define MULTIPLY VFMLA V4.S4, V8.S4, V0.S4; VFMLA V5.S4, V9.S4, V1.S4; VFMLA V6.S4, V10.S4, V2.S4; VFMLA V7.S4, V11.S4, V3.S4
#define SQUARE(a, b, c, d) VFMLA a.S4, a.S4, V0.S4; VFMLA b.S4, b.S4, V1.S4; VFMLA c.S4, c.S4, V2.S4; VFMLA d.S4, d.S4, V3.S4
#define KEEP VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R3)
#define NEXT SUBS $16, R2; BGT loop
#define TOTAL ADD4(1, 0, 0); ADD4(3, 2, 2); ADD4(2, 0, 0); ADD_PAIRS(0, 0, 0); ADD_PAIRS(0, 0, 0)

TEXT ·dotNEON(SB), NOSPLIT, $0-52
	BEGIN
loop:
	LOAD_A; LOAD_B; MULTIPLY; NEXT
done:
	TOTAL
	FMOVS F0, ret+48(FP)
	RET

TEXT ·dotHalfNEON(SB), NOSPLIT, $0-52
	BEGIN
loop:
	LOAD_A; LOAD_HALVES; MULTIPLY; NEXT
done:
	TOTAL
	FMOVS F0, ret+48(FP)
	RET

TEXT ·squaredNEON(SB), NOSPLIT, $0-52
	BEGIN
loop:
	LOAD_A; LOAD_B; SUBTRACT; SQUARE(V8, V9, V10, V11); NEXT
done:
	TOTAL
	FMOVS F0, ret+48(FP)
	RET

TEXT ·squaredHalfNEON(SB), NOSPLIT, $0-52
	BEGIN
loop:
	LOAD_A; LOAD_HALVES; SUBTRACT; SQUARE(V8, V9, V10, V11); NEXT
done:
	TOTAL
	FMOVS F0, ret+48(FP)
	RET

TEXT ·stageNEON(SB), NOSPLIT, $0-76
	MOVD dst_base+48(FP), R3
	BEGIN
loop:
	LOAD_A; LOAD_B; SUBTRACT; KEEP; SQUARE(V8, V9, V10, V11); NEXT
done:
	TOTAL
	FMOVS F0, ret+72(FP)
	RET

TEXT ·stageHalfNEON(SB), NOSPLIT, $0-76
	MOVD dst_base+48(FP), R3
	BEGIN
loop:
	LOAD_A; LOAD_HALVES; SUBTRACT; KEEP; SQUARE(V8, V9, V10, V11); NEXT
done:
	TOTAL
	FMOVS F0, ret+72(FP)
	RET

TEXT ·blendNEON(SB), NOSPLIT, $0-60
	FMOVS w+48(FP), F12
	VDUP  V12.S[0], V12.S4
	BEGIN
loop:
	VLD1 (R0), [V4.S4, V5.S4, V6.S4, V7.S4]
	LOAD_B; SUBTRACT
	VFMLA  V12.S4, V8.S4, V4.S4
	VFMLA  V12.S4, V9.S4, V5.S4
	VFMLA  V12.S4, V10.S4, V6.S4
	VFMLA  V12.S4, V11.S4, V7.S4
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	SQUARE(V4, V5, V6, V7); NEXT
done:
	TOTAL
	FMOVS F0, ret+56(FP)
	RET

// A tile keeps 4 x 4 sums in V16-V31, so that 8 loads feed 16 multiply-adds.
#define ROW(x, a, b, c, d) VFMLA x.S4, V4.S4, a.S4; VFMLA x.S4, V5.S4, b.S4; VFMLA x.S4, V6.S4, c.S4; VFMLA x.S4, V7.S4, d.S4
#define STEP \
	VLD1.P 16(R9), [V0.S4]; VLD1.P 16(R10), [V1.S4]; VLD1.P 16(R11), [V2.S4]; VLD1.P 16(R12), [V3.S4] \
	VLD1.P 16(R2), [V4.S4]; VLD1.P 16(R13), [V5.S4]; VLD1.P 16(R14), [V6.S4]; VLD1.P 16(R15), [V7.S4] \
	ROW(V0, V16, V17, V18, V19); ROW(V1, V20, V21, V22, V23); ROW(V2, V24, V25, V26, V27); ROW(V3, V28, V29, V30, V31)
#define FETCH(r) PRFM (r), PLDL2KEEP; ADD R8, r
#define GATHER(a, b, c, d, to) ADD_PAIRS(b, a, a); ADD_PAIRS(d, c, c); ADD_PAIRS(c, a, to)
#define DISTANCE(lane, r) VDUP V8.S[lane], V10.S4; ADD4(9, 10, 10); ADD4(r, r, r); SUB4(r, 10, r); MAX4(11, r, r); SQRT4(r, r)
#define STORE(v) VST1 [v.S4], (R9); ADD R7, R9

TEXT ·tileNEON(SB), NOSPLIT, $0-144
	MOVD out_base+0(FP), R0
	MOVD rows_base+24(FP), R1
	MOVD others_base+48(FP), R2
	MOVD rowNorms_base+72(FP), R3
	MOVD rowNorms_len+80(FP), R23
	MOVD otherNorms_base+96(FP), R4
	MOVD otherNorms_len+104(FP), R5
	MOVD width+120(FP), R6
	MOVD ahead+128(FP), R9
	MOVD step+136(FP), R8
	LDP  (R9), (R19, R20)
	LDP  16(R9), (R21, R22)
	LSL  $2, R6
	LSL  $2, R5, R7
group:
	ZERO(V16, V17, V18, V19); ZERO(V20, V21, V22, V23); ZERO(V24, V25, V26, V27); ZERO(V28, V29, V30, V31)
	MOVD R1, R9
	ADD  R6, R9, R10
	ADD  R6, R10, R11
	ADD  R6, R11, R12
	ADD  R6, R2, R13
	ADD  R6, R13, R14
	ADD  R6, R14, R15
	MOVD R6, R24
columns:
	FETCH(R19); STEP; FETCH(R20); STEP; FETCH(R21); STEP; FETCH(R22); STEP
	SUBS $64, R24
	BGT  columns
	MOVD R15, R2
	GATHER(16, 17, 18, 19, 0); GATHER(20, 21, 22, 23, 1); GATHER(24, 25, 26, 27, 2); GATHER(28, 29, 30, 31, 3)
	CBZ    R23, store
	VLD1   (R3), [V8.S4]
	VLD1.P 16(R4), [V9.S4]
	VEOR   V11.B16, V11.B16, V11.B16
	DISTANCE(0, 0); DISTANCE(1, 1); DISTANCE(2, 2); DISTANCE(3, 3)
store:
	MOVD R0, R9
	STORE(V0); STORE(V1); STORE(V2); STORE(V3)
	ADD  $16, R0
	SUBS $4, R5
	BGT  group
	RET
