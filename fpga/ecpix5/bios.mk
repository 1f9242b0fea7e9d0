# LiteX's makes read this first. The BIOS links its commands even without a console, and there is no block RAM for them.
ifeq ($(notdir $(CURDIR)),bios)
override OBJECTS := helpers.o main.o
endif
