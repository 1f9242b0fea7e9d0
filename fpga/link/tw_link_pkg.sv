// The serial link's frames: docs/integrate/board.md.
package tw_link_pkg;

  localparam logic [7:0] End = 8'hc0, Escape = 8'hdb, EscapedEnd = 8'hdc, EscapedEscape = 8'hdd;
  localparam logic [31:0] CrcStart = '1, CrcOfWholeFrame = 32'hdebb20e3;

  typedef struct packed {
    logic [7:0]  words_m1;
    logic [5:0]  reserved;
    logic        to_memory;  // otherwise to the core's registers
    logic        write;
    logic [15:0] number;
  } header_t;

  function automatic logic [31:0] next_crc(logic [31:0] crc, logic [7:0] data);
    logic [31:0] value = crc ^ 32'(data);
    for (int n = 0; n < 8; n++) value = (value >> 1) ^ (value[0] ? 32'hedb88320 : '0);
    return value;
  endfunction

endpackage
