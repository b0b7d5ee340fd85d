/* SPDX-License-Identifier: GPL-2.0-only */
/* As 64-bit code, the store would be relative to the IP, and so have a wrong address. */
	.globl _start
_start:	mov $20000000, %ecx
again:	lock incl counter
	dec %ecx
	jnz again
	mov $1, %eax /* exit */
	xor %ebx, %ebx
	int $0x80

	.lcomm counter, 4
