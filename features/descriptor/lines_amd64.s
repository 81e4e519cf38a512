// colourOfLine and structureOfLine, eight pixels at a time. Descriptors are stored, so
// each step rounds as its twin's does: none is fused, reordered or approximate.

#include "go_asm.h"
#include "textflag.h"

// LINE is the bytes in a line of 32-bit numbers.
#define LINE (4*const_side)

// CONSTANT declares eight copies of a number.
#define CONSTANT(name, value) \
	DATA name+0(SB)/4, value; DATA name+4(SB)/4, value; DATA name+8(SB)/4, value; DATA name+12(SB)/4, value; \
	DATA name+16(SB)/4, value; DATA name+20(SB)/4, value; DATA name+24(SB)/4, value; DATA name+28(SB)/4, value; \
	GLOBL name(SB), RODATA|NOPTR, $32

CONSTANT(int1<>, $1)
CONSTANT(int2<>, $2)
CONSTANT(int3<>, $3)
CONSTANT(int7<>, $7)
CONSTANT(int10<>, $10)
CONSTANT(int29<>, $29)
CONSTANT(int77<>, $77)
CONSTANT(int150<>, $150)
CONSTANT(int255<>, $255)
CONSTANT(intHues<>, $const_hues)
CONSTANT(intGreys<>, $const_greys)
CONSTANT(intTones<>, $const_colourTones)
CONSTANT(signBit<>, $0x80000000)
CONSTANT(millionth<>, $1e-6)
CONSTANT(per256<>, $0.00390625)
CONSTANT(fifth<>, $0.2)
CONSTANT(half<>, $0.5)
CONSTANT(float2<>, $2.0)
CONSTANT(float3<>, $3.0)
CONSTANT(float3Half<>, $3.5)
CONSTANT(float4<>, $4.0)
CONSTANT(float6<>, $6.0)
CONSTANT(float12<>, $12.0)
CONSTANT(float48<>, $48.0)

// WRAP takes a bin below twice the hues modulo the hues: if the difference is negative, it is the larger unsigned.
#define WRAP(bin, spare) \
	VPSUBD  intHues<>(SB), bin, spare; \
	VPMINUD spare, bin, bin

TEXT ·colourOfLineAVX2(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ pixels+8(FP), SI
	MOVQ grey+16(FP), R8
	MOVQ shades+24(FP), R9
	MOVQ tints+32(FP), R10
	XORQ AX, AX

next:
	// Y0, Y1 and Y2 are red, green and blue.
	VMOVDQU (SI)(AX*1), Y0
	VPSRLD  $8, Y0, Y1
	VPSRLD  $16, Y0, Y2
	VPAND   int255<>(SB), Y0, Y0
	VPAND   int255<>(SB), Y1, Y1
	VPAND   int255<>(SB), Y2, Y2

	// Brightness. No product passes 16 bits.
	VPMULLW   int77<>(SB), Y0, Y3
	VPMULLW   int150<>(SB), Y1, Y4
	VPMULLW   int29<>(SB), Y2, Y5
	VPADDD    Y4, Y3, Y3
	VPADDD    Y5, Y3, Y3
	VCVTDQ2PS Y3, Y3
	VMULPS    per256<>(SB), Y3, Y3
	VMOVUPS   Y3, (R8)(AX*1)
	VADDPS    (R9)(AX*1), Y3, Y3
	VMOVUPS   Y3, (R9)(AX*1)

	// Tints. Y6 keeps red less green.
	VPSUBD  Y1, Y0, Y6
	VPADDD  (R10)(AX*1), Y6, Y3
	VMOVDQU Y3, (R10)(AX*1)
	VPADDD  Y1, Y0, Y3
	VPSRLD  $1, Y3, Y3
	VPSUBD  Y2, Y3, Y3
	VPADDD  LINE(R10)(AX*1), Y3, Y3
	VMOVDQU Y3, LINE(R10)(AX*1)

	// Y7 is high and Y8 chroma, and Y9 is chroma as a float.
	VPMAXSD   Y1, Y0, Y7
	VPMAXSD   Y2, Y7, Y7
	VPMINSD   Y1, Y0, Y8
	VPMINSD   Y2, Y8, Y8
	VPSUBD    Y8, Y7, Y8
	VCVTDQ2PS Y8, Y9

	// Y3 is the hue's difference and Y4 its offset: red's, unless blue is high, unless green is.
	VPSUBD    Y2, Y1, Y3
	VMOVUPS   float6<>(SB), Y4
	VPCMPEQD  Y2, Y7, Y5
	VBLENDVPS Y5, Y6, Y3, Y3
	VBLENDVPS Y5, float4<>(SB), Y4, Y4
	VPCMPEQD  Y1, Y7, Y5
	VPSUBD    Y0, Y2, Y6
	VBLENDVPS Y5, Y6, Y3, Y3
	VBLENDVPS Y5, float2<>(SB), Y4, Y4
	VCVTDQ2PS Y3, Y3
	VDIVPS    Y9, Y3, Y3
	VADDPS    Y4, Y3, Y3

	// The hue's bins.
	VMULPS     float12<>(SB), Y3, Y3
	VDIVPS     float6<>(SB), Y3, Y3
	VCVTTPS2DQ Y3, Y4
	VCVTDQ2PS  Y4, Y5
	VSUBPS     Y5, Y3, Y3
	VMOVUPS    Y3, colourLine_share(DI)(AX*1)
	WRAP(Y4, Y5)
	VMOVDQU    Y4, colourLine_first(DI)(AX*1)
	VPADDD     int1<>(SB), Y4, Y4
	WRAP(Y4, Y5)
	VMOVDQU    Y4, colourLine_second(DI)(AX*1)

	// Y3 is the tone as a colour, Y4 the tone as a grey, and Y5 chooses.
	VMULPS     float3Half<>(SB), Y9, Y3
	VCVTDQ2PS  Y7, Y4
	VDIVPS     Y4, Y3, Y3
	VCVTTPS2DQ Y3, Y3
	VPMINSD    int2<>(SB), Y3, Y3
	VPMULLW    int3<>(SB), Y3, Y3
	VPMULLW    int3<>(SB), Y7, Y4
	VPSRLD     $8, Y4, Y4
	VPADDD     Y4, Y3, Y3
	VPMULLW    intGreys<>(SB), Y7, Y4
	VPSRLD     $8, Y4, Y4
	VPADDD     intTones<>(SB), Y4, Y4
	VPSRLD     $4, Y7, Y5
	VPADDD     int10<>(SB), Y5, Y5
	VPCMPGTD   Y8, Y5, Y5
	VBLENDVPS  Y5, Y4, Y3, Y3
	VMOVDQU    Y3, colourLine_tone(DI)(AX*1)

	ADDQ $32, AX
	CMPQ AX, $LINE
	JLT  next
	VZEROUPPER
	RET

// NEIGHBOUR shifts into the pattern, Y1, whether a pixel is above the level, Y0.
#define NEIGHBOUR(offset) \
	VSUBPS (offset)(SI)(AX*1), Y0, Y2; \
	VPSRLD $31, Y2, Y2; \
	VPADDD Y1, Y1, Y1; \
	VPOR   Y2, Y1, Y1

// BAND adds one to the band, Y4, where the strength, Y1, is at least the limit.
#define BAND(limit) \
	VCMPPS $13, limit(SB), Y1, Y5; \
	VPSUBD Y5, Y4, Y4

// LAST is where the last eight pixels that have neighbours start. They overlap the eight before.
#define LAST (LINE-4-32)

TEXT ·structureOfLineAVX2(SB), NOSPLIT, $0-16
	MOVQ    out+0(FP), DI
	MOVQ    lines+8(FP), SI
	ADDQ    $LINE, SI          // the middle one
	MOVQ    $4, AX
	MOVQ    $LAST, BX
	VMOVUPS signBit<>(SB), Y6
	VMOVUPS float4<>(SB), Y7

next:
	VMOVUPS (SI)(AX*1), Y0
	VADDPS  float3<>(SB), Y0, Y0
	VPXOR   Y1, Y1, Y1
	NEIGHBOUR(-4)
	NEIGHBOUR(LINE-4)
	NEIGHBOUR(LINE)
	NEIGHBOUR(LINE+4)
	NEIGHBOUR(4)
	NEIGHBOUR(4-LINE)
	NEIGHBOUR(0-LINE)
	NEIGHBOUR(-4-LINE)
	VMOVDQU Y1, structureLine_pattern(DI)(AX*1)

	// Y0 and Y1 are dx and dy, flipped so that dy is positive.
	VMOVUPS 4(SI)(AX*1), Y0
	VSUBPS  -4(SI)(AX*1), Y0, Y0
	VMOVUPS LINE(SI)(AX*1), Y1
	VSUBPS  (0-LINE)(SI)(AX*1), Y1, Y1
	VANDPS  Y6, Y1, Y2
	VXORPS  Y2, Y0, Y0
	VXORPS  Y2, Y1, Y1

	// Y2 is the angle.
	VANDNPS    Y0, Y6, Y2
	VADDPS     Y1, Y2, Y2
	VADDPS     millionth<>(SB), Y2, Y2
	VMULPS     Y7, Y0, Y3
	VDIVPS     Y2, Y3, Y2
	VSUBPS     Y2, Y7, Y2
	VCVTTPS2DQ Y2, Y3
	VMOVDQU    Y3, structureLine_direction(DI)(AX*1)
	VCVTDQ2PS  Y3, Y3
	VSUBPS     Y3, Y2, Y3
	VMOVUPS    Y3, structureLine_share(DI)(AX*1)

	// Y1 is the strength.
	VMULPS  Y0, Y0, Y0
	VMULPS  Y1, Y1, Y1
	VADDPS  Y0, Y1, Y1
	VSQRTPS Y1, Y1
	VADDPS  fifth<>(SB), Y1, Y3
	VMOVUPS Y3, structureLine_weight(DI)(AX*1)

	VPXOR      Y4, Y4, Y4
	BAND(float3<>)
	BAND(float12<>)
	BAND(float48<>)
	VPSLLD     $3, Y4, Y4
	VADDPS     half<>(SB), Y2, Y2
	VCVTTPS2DQ Y2, Y2
	VPAND      int7<>(SB), Y2, Y2
	VPADDD     Y4, Y2, Y2
	VMOVDQU    Y2, structureLine_slope(DI)(AX*1)

	CMPQ    AX, BX
	JEQ     done
	ADDQ    $32, AX
	CMPQ    AX, BX
	CMOVQGT BX, AX
	JMP     next

done:
	VZEROUPPER
	RET
