// Types of the I/O controller. docs/instructions.md, "Transfers", says what a command does.
package tw_dma_pkg;

  // PE i is on lane i % Lanes.
  localparam int unsigned Lanes = 4;

  typedef enum logic [1:0] {
    DMA_WORDS = 2'd0,  // no suffix
    DMA_BYTES = 2'd1,  // .b
    DMA_DATA  = 2'd2   // .c
  } dma_element_e;

  // A dmaload or dmastore with the transfer registers, all raw: the I/O controller checks them.
  typedef struct packed {
    logic         store;
    dma_element_e element;
    logic [31:0]  external;  // rs
    logic [31:0]  internal;  // rt
    logic [15:0]  length;
    logic [15:0]  rows;
    logic [31:0]  stride;
    logic [15:0]  run;
    logic [15:0]  row_step;
    logic [15:0]  row_pe;
  } dma_command_t;

  // The rest is private to rtl/dma. Fields fit the largest core; synthesis drops the unused bits.

  typedef logic [7:0] dma_pe_t;
  typedef logic [15:0] dma_address_t;  // of a word in local or data memory

  // What all commands in flight have in common.
  typedef struct packed {
    logic store;
    logic data;   // data memory, not local memory
  } dma_mode_t;

  // A checked row, as the bus sees it.
  typedef struct packed {
    logic [31:0] first;  // offset of its first byte in the window
    logic [17:0] last;   // low bits of the offset of its last byte
    logic        ends_command;
  } dma_span_t;

  // The same row, as the PEs see it.
  typedef struct packed {
    logic [2:0]   first;  // its first byte within a beat
    logic         bytes;
    logic [15:0]  length_m1;
    logic [15:0]  run_m1;
    dma_pe_t      pe;
    dma_address_t address;
    logic         ends_command;
  } dma_row_t;

  typedef struct packed {
    logic [31:3] address;
    logic [4:0]  beats_m1;
    logic        ends_command;
  } dma_burst_t;

  // The part of one beat that belongs to one PE.
  typedef struct packed {
    logic [2:0]   first;       // its first byte within the beat
    logic [2:0]   count_m1;    // elements
    logic         bytes;
    logic         starts_run;  // if not, it continues at the address where its lane stopped
    logic [5:0]   lane_pe;     // PE / Lanes
    dma_address_t address;
  } dma_segment_t;

  typedef struct packed {
    logic [7:0]      strobe;
    logic [7:0][7:0] data;
  } dma_beat_t;

endpackage
