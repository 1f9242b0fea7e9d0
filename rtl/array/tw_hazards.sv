// Finds, in the cycle that an instruction enters the queue, which of those just before it it
// depends on. Comparing here, in program order, leaves the issue stage only an and-or to decide on.
//
// After a clear the remembered instructions are stale. That is harmless: the issue stage only waits
// for instructions that it has issued since.
module tw_hazards
  import tw_isa_pkg::*;
  import tw_array_pkg::*;
#(
    parameter int AddressBits = 11
) (
    input  logic         clk_i,
    input  logic         valid_i,
    /* verilator lint_off UNUSEDSIGNAL */  // Most fields cause no hazard
    input  resolved_op_t op_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output hazards_t     hazards_o
);

  localparam int Writers = ReadIndexLatency - 1;
  localparam int Stores = StoreLatency - 1;

  typedef struct packed {
    logic                   valid;
    logic [3:0]             index;
    logic [AddressBits-1:0] address;
  } access_t;

  // Element 0 is the latest.
  logic [Writers-1:0][4:0] written_q;
  access_t [Stores-1:0] stored_q;
  access_t load_a, load_b, store;

  assign load_a = '{
          valid: op_i.a_kind == A_KIND_MEMORY || op_i.route == ROUTE_MEMORY,
          index: '0,
          address: op_i.a_address[AddressBits-1:0]
      };
  assign load_b = '{
          valid: op_i.b_kind == B_KIND_MEMORY,
          index: op_i.b_index,
          address: op_i.b_value[AddressBits-1:0]
      };
  assign store = '{valid: op_i.store, index: op_i.d_index, address: op_i.d_address[AddressBits-1:0]};

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      written_q <= {written_q[Writers-2:0], op_i.d_reg};
      stored_q  <= {stored_q[Stores-2:0], store};
    end
  end

  function automatic logic same_register(logic [4:0] read, logic [4:0] written);
    return read != '0 && read == written;
  endfunction

  function automatic logic may_overlap(access_t load, access_t stored);
    return load.valid && stored.valid &&
        (load.index != stored.index || load.address == stored.address);
  endfunction

  always_comb begin
    for (int k = 0; k < RegisterLatency - 1; k++) begin
      hazards_o.operand[k] = same_register(op_i.a_reg, written_q[k]) ||
          same_register(op_i.b_reg, written_q[k]) || same_register(5'(op_i.c_reg), written_q[k]);
    end
    for (int k = 0; k < ReadIndexLatency - 1; k++) begin
      hazards_o.load_index[k] = same_register(5'(op_i.b_index), written_q[k]);
    end
    for (int k = 0; k < WriteIndexLatency - 1; k++) begin
      hazards_o.store_index[k] = same_register(5'(op_i.d_index), written_q[k]);
    end
    for (int k = 0; k < Stores; k++) begin
      hazards_o.stored_word[k] = may_overlap(load_a, stored_q[k]) ||
          may_overlap(load_b, stored_q[k]);
    end

    hazards_o.loads_a = load_a.valid;
    hazards_o.loads_b = load_b.valid;
    hazards_o.stores = store.valid;
    hazards_o.uses_routing = op_i.route != ROUTE_NONE || op_i.b_kind == B_KIND_ROUTE ||
        op_i.kind == KIND_TABLE_WRITE;
    hazards_o.looks_up = op_i.route == ROUTE_LOOKUP;
    hazards_o.queues_result = op_i.tree != TREE_NONE || op_i.kind == KIND_ANY ||
        op_i.kind == KIND_ALL || op_i.kind == KIND_FIRST;
    hazards_o.shifts_columns = op_i.tree == TREE_COLUMNS;
  end

endmodule
