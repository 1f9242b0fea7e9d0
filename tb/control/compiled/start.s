# Calls find_answers() on the block at data address 4, with the stack pointer that the host left at address 0.
        .set noreorder
        .section .text.start, "ax"
        .globl start
start:  lw    $sp, 0($zero)
        jal   find_answers
        addiu $a0, $zero, 4
        break

        .section .data.exchange, "aw"
        .space 64
