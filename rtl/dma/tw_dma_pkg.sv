// Types of the I/O controller. docs/program/instructions.md, "Transfers", says what a transfer does.
package tw_dma_pkg;

  // PE i is on lane i % Lanes.
  localparam int unsigned Lanes = 4;

  typedef enum logic [1:0] {
    DMA_WORDS = 2'd0,  // no suffix
    DMA_BYTES = 2'd1,  // .b
    DMA_DATA  = 2'd2   // .c
  } dma_element_e;

  // A dmaset, dmaload or dmastore with its operands, all raw: the I/O controller checks them.
  typedef struct packed {
    logic         sets;      // a dmaset, which has only `number` and `rt`
    logic [2:0]   number;    // of the transfer register
    logic         store;
    dma_element_e element;
    logic [31:0]  rs;
    logic [31:0]  rt;
  } dma_command_t;

  // The rest is private to rtl/dma. Fields fit the largest core; synthesis drops the unused bits.

  // Elements move in groups: the four that share an aligned 8 bytes of external memory, or 4 bytes
  // with .b. They belong to at most four consecutive PEs, so never to two PEs on one lane.
  localparam int unsigned GroupSize = 4;
  localparam int unsigned BurstBeats = 16;

  typedef logic [7:0] dma_pe_t;
  typedef logic [5:0] dma_lane_pe_t;  // PE / Lanes
  typedef logic [1:0] dma_lane_t;
  typedef logic [15:0] dma_address_t;  // of a word in local or data memory
  typedef logic [1:0] dma_position_t;  // in a group
  typedef logic [GroupSize-1:0] dma_mask_t;
  typedef logic [GroupSize-1:0][15:0] dma_words_t;

  // A signed count that falls by GroupSize with each group. Once it is negative, its low bits are
  // the position of what it counted down to.
  typedef logic [17:0] dma_countdown_t;

  // What all transfers in flight have in common.
  typedef struct packed {
    logic store;
    logic data;   // data memory, not local memory
  } dma_mode_t;

  // A transfer, with data memory described as if it were PE 0.
  typedef struct packed {
    dma_mode_t    mode;
    logic         bytes;
    logic         empty;
    logic         bad_address;  // in data memory: odd, or too large for `address`
    logic [31:0]  external;
    logic [31:0]  stride;
    logic [15:0]  length;
    logic [15:0]  rows;
    logic [16:0]  run;          // never 0; longer than any row if the row is one run
    dma_pe_t      pe;
    dma_pe_t      row_pe;
    dma_address_t address;
    dma_address_t row_step;
  } dma_job_t;

  // A checked row.
  typedef struct packed {
    logic [31:2]    bus_address;
    logic           bytes;
    dma_position_t  first;
    dma_countdown_t to_last;       // to its last element
    dma_countdown_t run_step;      // RUN - GroupSize
    dma_pe_t        pe;
    dma_address_t   address;
    logic           ends_transfer;
  } dma_row_t;

  // Where a group lies in its beat.
  typedef struct packed {
    dma_mask_t present;  // the positions that belong to the row
    logic      bytes;
    logic      upper;    // with `bytes`: in the upper half
    logic      starts_beat;
    logic      ends_beat;
  } dma_place_t;

  typedef struct packed {
    logic [31:3]  beat;
    logic         allows_burst;  // the next beat is in the same row and the same 4 KiB
    dma_place_t   place;
    dma_mask_t    starts_run;
    logic         starts_row;
    dma_pe_t      pe;            // of the row's first element
    dma_address_t address;       // likewise
    logic         ends_transfer;
  } dma_group_t;

  // How a group moves between the bus and the lanes.
  typedef struct packed {
    dma_place_t                place;
    dma_lane_t [GroupSize-1:0] lane;   // of each position
    logic [Lanes-1:0]          lanes;  // all that have a part in it
    logic                      ends_burst;
  } dma_route_t;

  // The part of a group that belongs to one PE.
  typedef struct packed {
    logic          empty;         // it only marks the end of a load
    dma_position_t first;
    dma_position_t last;
    logic          starts_run;
    logic          starts_row;    // on this lane
    logic          ends_load;
  } dma_segment_t;

  // Where a segment that starts a row goes.
  typedef struct packed {
    dma_lane_pe_t lane_pe;
    dma_address_t address;
  } dma_row_start_t;

  typedef struct packed {
    logic [31:3]                   beat;
    logic [$clog2(BurstBeats)-1:0] beats_m1;
    logic                          ends_transfer;
  } dma_burst_t;

  typedef struct packed {
    logic            last;
    logic [7:0]      strobe;
    logic [7:0][7:0] data;
  } dma_beat_t;

endpackage
