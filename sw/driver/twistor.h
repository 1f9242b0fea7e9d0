/* A freestanding driver for the core: no heap, no operating system. The registers are in
 * docs/integrate/host-interface.md. */
#ifndef TWISTOR_DRIVER_TWISTOR_H
#define TWISTOR_DRIVER_TWISTOR_H

#include <stdbool.h>
#include <stdint.h>

#include "twistor_registers.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TWISTOR_WORD_PARTS = 5 };

enum twistor_error {
  TWISTOR_OK,
  TWISTOR_NOT_FOUND,
  TWISTOR_WRONG_VERSION,
  TWISTOR_WRONG_GEOMETRY,
  TWISTOR_BUSY,
  TWISTOR_OUT_OF_RANGE,
  TWISTOR_MISALIGNED,
  TWISTOR_OLD_CORE,
  TWISTOR_NEEDS_WINDOW
};

/* Reaches the core's 32-bit registers by their byte offset. */
struct twistor_bus {
  uint32_t (*read)(void* context, uint32_t offset);
  void (*write)(void* context, uint32_t offset, uint32_t value);
  void* context;
};

struct twistor_geometry {
  uint32_t side;
  uint32_t local_words;
  uint32_t control_words;
  uint32_t data_bytes;
  uint32_t table_words;
};

struct twistor_core {
  struct twistor_bus bus;
  struct twistor_geometry geometry;
  uint32_t version; /* of its instruction set */
};

struct twistor_program {
  struct twistor_geometry geometry;
  const uint32_t* text; /* TWISTOR_WORD_PARTS for each word */
  uint32_t text_words;
  const uint8_t* data;
  uint32_t data_bytes;
};

struct twistor_fault {
  uint32_t cause; /* 0 after a run that ended well */
  uint32_t pc;
};

const char* twistor_error_text(enum twistor_error error);

/* Checks that a core with this driver's instruction set, or an earlier one, answers on the bus, and fills in `core`. */
enum twistor_error twistor_probe(struct twistor_core* core, struct twistor_bus bus);

/* The earliest version of the instruction set that runs the program. Loading refuses an older core. */
uint32_t twistor_required_version(const struct twistor_program* program);

/* A program that is longer than control memory runs from a copy of its text in the window, which must be there whenever
 * it runs. This is the size of that copy, or 0 if the program needs none. */
uint32_t twistor_text_bytes(const struct twistor_program* program);
/* Writes `count` bytes of the copy, from its byte `offset` on. `to` may be in the window, or a buffer on the way there.
 */
void twistor_copy_text(const struct twistor_program* program, uint32_t offset, volatile void* to, uint32_t count);

/* These need an idle core. If they fail, they have changed nothing. */
/* For a program that fits control memory. */
enum twistor_error twistor_load(const struct twistor_core* core, const struct twistor_program* program);
/* For any program. If it needs a copy, that is this many bytes into the window: a multiple of TWISTOR_TEXT_ALIGNMENT.
 */
enum twistor_error twistor_load_at(const struct twistor_core* core, const struct twistor_program* program,
                                   uint32_t text_address);
enum twistor_error twistor_set_window(const struct twistor_core* core, uint32_t bus_address, uint32_t bytes);
enum twistor_error twistor_write_data(const struct twistor_core* core, uint32_t address, uint32_t value);
enum twistor_error twistor_read_data(const struct twistor_core* core, uint32_t address, uint32_t* value);
/* The run faults after `cycle_limit` cycles, unless that is 0. */
enum twistor_error twistor_start(const struct twistor_core* core, uint32_t cycle_limit);

/* True once the run has ended, well or not, and the core has left the bus. */
bool twistor_poll(const struct twistor_core* core);
/* Asks the run to end. Poll before reusing the window's memory. */
void twistor_abort(const struct twistor_core* core);
void twistor_enable_interrupt(const struct twistor_core* core, bool enable);
/* Clears `done`, and with it the interrupt. */
void twistor_acknowledge(const struct twistor_core* core);

struct twistor_fault twistor_read_fault(const struct twistor_core* core);
/* A counter that an older core lacks reads 0. */
enum twistor_error twistor_read_counter(const struct twistor_core* core, uint32_t counter, uint32_t* value);
enum twistor_error twistor_read_stage_cycles(const struct twistor_core* core, uint32_t stage, uint32_t* cycles);

#ifdef __cplusplus
}
#endif

#endif
