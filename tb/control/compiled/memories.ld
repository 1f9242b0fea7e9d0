/* Control memory and data memory both start at address 0. */
ENTRY(start)
SECTIONS {
  .text 0 : { *(.text.start) *(.text*) }
  .data 0 : { *(.data.exchange) *(.rodata*) *(.data*) *(.bss*) *(COMMON) }
  /DISCARD/ : { *(.MIPS.abiflags) *(.reginfo) *(.pdr) *(.eh_frame) }
}
