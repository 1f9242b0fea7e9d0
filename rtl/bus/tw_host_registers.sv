// The address map of docs/integrate/host-interface.md, behind tw_axil_port. An access takes effect two cycles
// after `request_i`, unless it is refused. `error_o` and `rdata_o` are ready four cycles after it.
module tw_host_registers
  import tw_isa_pkg::*;
  import tw_cu_pkg::*;
#(
    parameter int Side         = 8,
    parameter int LocalWords   = 2048,
    parameter int ControlWords = 4096,
    parameter int DataBytes    = 16384,
    parameter int TableWords   = 1024
) (
    input logic clk_i,
    input logic rst_ni,

    // An access: see tw_axil_port
    input  logic                    request_i,
    input  logic                    write_i,
    input  logic                    partial_i,
    input  logic [HostAddrBits-1:0] address_i,
    input  logic [            31:0] wdata_i,
    output logic [            31:0] rdata_o,
    output logic                    error_o,

    // What the host may read
    input logic          busy_i,
    input logic          done_i,
    input fault_e        fault_i,
    input logic   [31:0] fault_pc_i,
    input logic   [31:0] counter_i,   // of address_i, two cycles later
    input logic   [31:0] data_i,      // likewise

    // What it writes. Commands and memory writes are pulses.
    output logic        start_o,
    output logic        abort_o,
    output logic        clear_done_o,
    output logic        irq_o,
    output logic [31:0] window_base_o,
    output logic [31:0] window_size_o,
    output logic [31:0] watchdog_o,
    output logic [31:0] text_address_o,
    output pc_t         text_words_o,
    output logic        new_text_o,
    output logic        read_stage_o,
    output logic        data_write_o,
    output logic        control_write_o
);

  localparam int PageBits = 12;
  localparam int TextAlignBits = $clog2(TextAlignment);
  localparam int WordParts = 5;

  typedef logic [HostAddrBits-1:0] address_t;

  // `base` is a multiple of `bytes`, a power of two.
  function automatic logic in_block(address_t address, address_t base, int unsigned bytes);
    return (address & ~address_t'(bytes - 1)) == base;
  endfunction

  // First cycle: what the address names, and whether that allows the access.

  logic is_counter, is_stage, is_data, is_control, allowed, bad_value;
  logic request_q, allowed_q, bad_value_q, is_register_q, is_data_q, is_control_q;

  assign is_counter = in_block(address_i, REG_COUNTERS, 64) && address_i[5:2] < 4'(NumCounters);
  assign is_stage = in_block(address_i, REG_STAGE_CYCLES, 4 * NumStages);
  assign is_data = in_block(address_i, REG_DATA_MEMORY, DataBytes);
  assign is_control = in_block(
      address_i, REG_CONTROL_MEMORY, ControlWords * ControlWordStride
  ) && address_i[4:2] < 3'(WordParts);

  always_comb begin
    case (address_i)
      REG_ID, REG_ISA_VERSION, REG_SIDE, REG_LOCAL_WORDS, REG_CONTROL_WORDS, REG_DATA_BYTES,
      REG_TABLE_WORDS, REG_STATUS, REG_FAULT, REG_FAULT_PC:
      allowed = !write_i;
      REG_COMMAND: allowed = write_i;
      REG_IRQ_ENABLE, REG_WATCHDOG: allowed = 1'b1;
      REG_WINDOW_BASE, REG_WINDOW_SIZE, REG_TEXT_ADDRESS, REG_TEXT_WORDS: allowed = !busy_i;
      default: begin
        allowed = ((is_counter || is_stage) && !write_i) ||
            ((is_data || (is_control && write_i)) && !busy_i);
      end
    endcase
  end

  // It has a register of its own, as one test of both address and value would be too deep.
  always_comb begin
    case (address_i)
      REG_WINDOW_BASE: bad_value = wdata_i[PageBits-1:0] != '0;
      REG_TEXT_ADDRESS: bad_value = wdata_i[TextAlignBits-1:0] != '0;
      REG_TEXT_WORDS: bad_value = wdata_i[31:TextBits] != '0 && wdata_i != 2 ** TextBits;
      default: bad_value = 1'b0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    request_q <= rst_ni && request_i;
    if (request_i) begin
      allowed_q <= allowed && !partial_i && address_i[1:0] == '0;
      bad_value_q <= write_i && bad_value;
      is_register_q <= in_block(address_i, REG_ID, 128);
      read_stage_o <= is_stage;
      is_data_q <= is_data;
      is_control_q <= is_control;
    end
  end

  assign error_o = !allowed_q || bad_value_q;

  // Second cycle: write.

  logic writes, writes_register, irq_enable_q;
  address_t register;

  assign writes = request_q && !error_o && write_i;
  assign writes_register = writes && is_register_q;
  assign register = address_t'({address_i[6:2], 2'b00});

  always_ff @(posedge clk_i) begin
    {start_o, abort_o, clear_done_o} <= '0;
    new_text_o <= !rst_ni || (writes_register && register == REG_TEXT_WORDS);
    if (control_write_o) text_words_o <= '0;
    if (writes_register) begin
      case (register)
        REG_COMMAND: begin
          start_o <= wdata_i[COMMAND_START_BIT];
          abort_o <= wdata_i[COMMAND_ABORT_BIT];
          clear_done_o <= wdata_i[COMMAND_CLEAR_DONE_BIT];
        end
        REG_IRQ_ENABLE: irq_enable_q <= wdata_i[IRQ_ENABLE_DONE_BIT];
        REG_WINDOW_BASE: window_base_o <= {wdata_i[31:PageBits], PageBits'(0)};
        REG_WINDOW_SIZE: window_size_o <= wdata_i;
        REG_WATCHDOG: watchdog_o <= wdata_i;
        REG_TEXT_ADDRESS: text_address_o <= {wdata_i[31:TextAlignBits], TextAlignBits'(0)};
        REG_TEXT_WORDS: text_words_o <= pc_t'(wdata_i);
        default: ;
      endcase
    end
    data_write_o <= writes && is_data_q;
    control_write_o <= writes && is_control_q;
    irq_o <= irq_enable_q && done_i;

    if (!rst_ni) begin
      {start_o, irq_enable_q, irq_o, window_base_o, window_size_o, watchdog_o} <= '0;
      {text_address_o, text_words_o} <= '0;
    end
  end

  // Reading

  logic [31:0] register_q;

  always_ff @(posedge clk_i) begin
    case (register)
      REG_ID: register_q <= CoreId;
      REG_ISA_VERSION: register_q <= IsaVersion;
      REG_SIDE: register_q <= Side;
      REG_LOCAL_WORDS: register_q <= LocalWords;
      REG_CONTROL_WORDS: register_q <= ControlWords;
      REG_DATA_BYTES: register_q <= DataBytes;
      REG_TABLE_WORDS: register_q <= TableWords;
      REG_STATUS: register_q <= 32'(busy_i) << STATUS_BUSY_BIT | 32'(done_i) << STATUS_DONE_BIT;
      REG_FAULT: register_q <= 32'(fault_i);
      REG_FAULT_PC: register_q <= fault_pc_i;
      REG_IRQ_ENABLE: register_q <= 32'(irq_enable_q) << IRQ_ENABLE_DONE_BIT;
      REG_WINDOW_BASE: register_q <= window_base_o;
      REG_WINDOW_SIZE: register_q <= window_size_o;
      REG_WATCHDOG: register_q <= watchdog_o;
      REG_TEXT_ADDRESS: register_q <= text_address_o;
      REG_TEXT_WORDS: register_q <= 32'(text_words_o);
      default: register_q <= '0;
    endcase

    if (is_register_q) rdata_o <= register_q;
    else rdata_o <= is_data_q ? data_i : counter_i;
  end

endmodule
