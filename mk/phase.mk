# The golden model's reals must round after each operation, as the control unit's do.
$(BUILD)/obj/sw/programs/phase/%.o: private OBJECT_FLAGS := -ffp-contract=off
