// The SIMD array: a queue of array instructions, their interlocks and decoder, Side x Side PEs, and
// the paths from the PEs to the CU and to the I/O controller. Every output is a register.
//
//   CU -> resolver -> hazards -> issue -> decoder -> grid of PEs -> reducer -> CU
//                                    I/O controller <-> lanes <-^
//
// The CU hands over each retired word, which must be legal, and must heed `room_o`. `clear_i` or a
// reset drops every instruction that has not issued, and all results, releases and read data. After
// a reset, or a clear while not idle, the first word must wait 8 cycles.
module tw_array
  import tw_isa_pkg::*;
  import tw_array_pkg::*;
#(
    parameter  int Side        = 8,
    parameter  int LocalWords  = 2048,
    parameter  int TableWords  = 1024,
    localparam int Lanes       = TransferLanes,
    localparam int AddressBits = $clog2(LocalWords),
    localparam int LanePeBits  = $clog2(Side * Side / Lanes)
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic clear_i,
    output logic idle_o,   // Every word before this cycle has finished

    // Retired words. The instruction sees the scalar registers from before its own word's write.
    input  logic        op_valid_i,
    input  array_op_t   op_i,
    input  logic [ 3:0] stage_i,
    input  logic        transfer_i,
    input  logic        scalar_we_i,
    input  logic [ 4:0] scalar_addr_i,
    input  logic [17:0] scalar_data_i,
    output logic        room_o,         // At least 8 more words fit, this cycle's included

    output logic        result_valid_o,
    output logic [31:0] result_o,

    // A pulse for each transfer_i, once the instructions up to that word are done with local memory
    output logic release_o,

    // Transfers. PE i is number i / 4 on lane i % 4. Read data follow a request by six cycles.
    output logic                              lane_free_o,    // Requests may come in the next cycle
    input  logic [Lanes-1:0]                  lane_valid_i,
    input  logic [Lanes-1:0]                  lane_write_i,
    input  logic [Lanes-1:0][ LanePeBits-1:0] lane_pe_i,
    input  logic [Lanes-1:0][AddressBits-1:0] lane_addr_i,
    input  logic [Lanes-1:0][           15:0] lane_wdata_i,
    output logic [Lanes-1:0]                  lane_rvalid_o,
    output logic [Lanes-1:0][           15:0] lane_rdata_o,

    // For the counters. At most one of issued_o and the stalls is set.
    output logic       issued_o,
    output logic       multiplied_o,
    output logic       stall_register_o,
    output logic       stall_memory_o,
    output logic       stall_table_o,
    output logic [3:0] stage_o            // Of the latest instruction to issue
);

  localparam int Pes = Side * Side;

  if (Side != 4 && Side != 8 && Side != 16) begin : g_bad_side
    $error("Side must be 4, 8 or 16");
  end
  if (LocalWords != 2 ** AddressBits || AddressBits < 4 || AddressBits > 16) begin : g_bad_local
    $error("LocalWords must be a power of two from 16 to 65536");
  end
  if (TableWords != 2 ** $clog2(TableWords) || TableWords < 2 || TableWords > 65536)
  begin : g_bad_table
    $error("TableWords must be a power of two from 2 to 65536");
  end

  logic clear;
  assign clear = clear_i || !rst_ni;

  // From the CU to the PEs

  logic accepted, resolved_valid, issue_valid, queue_empty, looking_up;
  logic stall_register, stall_memory, stall_table;
  resolved_op_t resolved_op, issue_op;
  hazards_t hazards;
  pe_control_t control;
  request_e request;

  tw_resolver u_resolver (
      .clk_i,
      .clear_i   (clear),
      .valid_i   (op_valid_i),
      .op_i,
      .stage_i,
      .transfer_i,
      .scalar_we_i,
      .scalar_addr_i,
      .scalar_data_i,
      .accepted_o(accepted),
      .valid_o   (resolved_valid),
      .op_o      (resolved_op)
  );

  tw_hazards #(.AddressBits(AddressBits)) u_hazards (
      .clk_i,
      .valid_i  (resolved_valid),
      .op_i     (resolved_op),
      .hazards_o(hazards)
  );

  tw_issue #(.Side(Side)) u_issue (
      .clk_i,
      .clear_i         (clear),
      .reserve_i       (accepted),
      .push_i          (resolved_valid),
      .op_i            (resolved_op),
      .hazards_i       (hazards),
      .room_o,
      .empty_o         (queue_empty),
      .valid_o         (issue_valid),
      .op_o            (issue_op),
      .looking_up_o    (looking_up),
      .port_free_o     (lane_free_o),
      .stall_register_o(stall_register),
      .stall_memory_o  (stall_memory),
      .stall_table_o   (stall_table)
  );

  tw_decoder u_decoder (
      .clk_i,
      .clear_i     (clear),
      .valid_i     (issue_valid),
      .op_i        (issue_op),
      .looking_up_i(looking_up),
      .control_o   (control),
      .request_o   (request)
  );

  // The PEs and the ways out of them

  logic [AddressBits-1:0] port_address[Side];
  word_t port_wdata[Side], port_rdata[Pes];
  logic [Pes-1:0] port_write, votes;
  logic [16:0] terms[Pes];

  tw_grid #(.Side(Side), .LocalWords(LocalWords), .TableWords(TableWords)) u_grid (
      .clk_i,
      .control_i     (control),
      .port_address_i(port_address),
      .port_wdata_i  (port_wdata),
      .port_write_i  (port_write),
      .port_rdata_o  (port_rdata),
      .votes_o       (votes),
      .terms_o       (terms)
  );

  tw_reducer #(.Side(Side)) u_reducer (
      .clk_i,
      .clear_i  (clear),
      .request_i(request),
      .votes_i  (votes),
      .terms_i  (terms),
      .result_valid_o,
      .result_o
  );

  tw_lanes #(.Side(Side), .AddressBits(AddressBits)) u_lanes (
      .clk_i,
      .clear_i       (clear),
      .free_i        (lane_free_o),
      .address_i     (issue_op.a_address[AddressBits-1:0]),
      .lane_valid_i,
      .lane_write_i,
      .lane_pe_i,
      .lane_addr_i,
      .lane_wdata_i,
      .lane_rvalid_o,
      .lane_rdata_o,
      .port_address_o(port_address),
      .port_wdata_o  (port_wdata),
      .port_write_o  (port_write),
      .port_rdata_i  (port_rdata)
  );

  // Progress. A release comes at t7: even a request in that cycle follows the store at t8.

  localparam int ReleaseCycles = 9;
  localparam int DrainCycles = 2 + 9 + 2 * $clog2(Side) + Side;  // Until the last column is out

  logic [ReleaseCycles-1:0] releases_q;
  logic [$clog2(DrainCycles+1)-1:0] drain_q;
  logic issued;

  assign issued = issue_valid && issue_op.kind != KIND_NONE;
  assign release_o = releases_q[ReleaseCycles-1];

  always_ff @(posedge clk_i) begin
    if (clear) begin
      releases_q <= '0;
      drain_q <= '0;
      idle_o <= 1'b1;
      stage_o <= '0;
    end else begin
      releases_q <= {releases_q[ReleaseCycles-2:0], issue_valid && issue_op.transfer};
      if (issue_valid) drain_q <= $bits(drain_q)'(DrainCycles);
      else if (drain_q != '0) drain_q <= drain_q - 1'b1;
      idle_o <= !op_valid_i && !accepted && queue_empty && drain_q == '0;
      if (issued) stage_o <= issue_op.stage;
    end

    issued_o <= issued;
    multiplied_o <= issue_valid && issue_op.multiplies;
    stall_register_o <= stall_register;
    stall_memory_o <= stall_memory;
    stall_table_o <= stall_table;
  end

endmodule
