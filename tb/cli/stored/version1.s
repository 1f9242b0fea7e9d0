# Twistor 0.1.0 made version1.img from this: twistor asm version1.s --side 4 -o version1.img
.data
factor: .word 3
total:  .word 0
.text
.routine main
    stage work
    lw $t0, factor
    vmul sum, id, $t0
    pop $t1
    sw $t1, total
.endroutine
last:
    halt
