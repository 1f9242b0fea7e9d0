# A stale copy of the instruction table fails here.
$(call test_needs,assembler,$(BUILTIN_PROGRAMS) | check-generated)
