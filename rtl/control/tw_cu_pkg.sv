// Types of the control unit. tw_cu.sv names its stages.
package tw_cu_pkg;

  // A word's number: its address without the two low bits. The top bit of a pc_t is beyond any text.
  typedef logic [tw_isa_pkg::TextBits-1:0] text_word_t;
  typedef logic [tw_isa_pkg::TextBits:0] pc_t;

  function automatic int unsigned page_words(int unsigned control_words);
    int unsigned share;
    share = control_words / tw_isa_pkg::ControlPages;
    return share > tw_isa_pkg::LeastPageWords ? share : tw_isa_pkg::LeastPageWords;
  endfunction

  // Where a branch or jump may lead: a signed word number that need not be in the text.
  typedef logic [26:0] target_t;

  typedef enum logic [1:0] {
    ASKS_NOTHING,
    ASKS_ONE,
    ASKS_COLUMNS
  } asks_e;

  // All that the predecoder keeps of a `break`'s code: whether it has one.
  localparam int HasCodeBit = 6;

  // What the front of the pipeline reads from control memory.
  typedef struct packed {
    logic        illegal;  // either half
    logic        queues;   // takes a place in the array's queue
    asks_e       asks;     // results of the array half
    logic [31:0] scalar;
  } front_word_t;

  typedef struct packed {
    front_word_t front;
    pc_t         pc;
    logic        in_loop;
    logic        outside;  // it lies beyond the end of the text
    logic        wild;     // a jump has led to no word of any text; pc is meaningless
  } fetched_t;

  typedef enum logic [1:0] {
    BITWISE_AND,
    BITWISE_OR,
    BITWISE_XOR,
    BITWISE_NOR
  } bitwise_e;

  typedef struct packed {
    logic     gives_sum;
    logic     gives_less;
    logic     gives_bitwise;
    logic     gives_shift;
    logic     subtracts;
    logic     is_signed;      // of a comparison, an overflow or a shift to the right
    logic     left;
    bitwise_e bitwise;
  } scalar_alu_t;

  typedef enum logic [1:0] {
    SIZE_BYTE = 2'd0,
    SIZE_HALF = 2'd1,
    SIZE_WORD = 2'd3
  } size_e;

  // What stands in for an operand, a or b, that reads no register.
  typedef struct packed {
    logic a_shift_amount;
    logic b_low;     // the immediate in bits 15..0
    logic b_high;    // the immediate in bits 31..16
    logic b_extend;  // its sign in bits 31..16
  } immediates_t;

  // A branch is taken if one of its tests passes, or with `inverted` if none does.
  typedef struct packed {
    logic if_equal;
    logic if_negative;
    logic inverted;
  } condition_t;

  // What a scalar instruction changes. A bubble has all zeros.
  typedef struct packed {
    logic       writes;           // `destination`, which is 0 for none
    condition_t condition;
    logic       branches;
    logic       loops;
    logic       halts;
    logic       checks_overflow;
    logic       loads;
    logic       stores;
    logic       multiplies;
    logic       divides;
    logic       sets_hi;
    logic       sets_lo;
    logic       pops;
    logic       sets_transfer;
    logic       transfers;
    logic       sets_stage;
  } effects_t;

  typedef struct packed {
    effects_t    effects;
    scalar_alu_t alu;
    logic        gives_hi;
    logic        gives_lo;
    logic        gives_link;
    logic        absolute;       // the target is the low 26 bits
    logic        indirect;       // the target is a
    logic        zero_extends;   // a load
    logic        signed_muldiv;
    size_e       size;
    logic [4:0]  destination;
    logic [25:0] fields;         // the instruction below its opcode
  } scalar_op_t;

  // Causes of a fault that are known before the execute stage.
  typedef struct packed {
    logic illegal;
    logic outside;
    logic wild;
    logic coded;    // a `break` with a code
    logic starved;  // pops a result that was never asked for
  } early_faults_t;

  // A word on its way through the execute stage. A pop that must wait sends its array half ahead.
  typedef struct packed {
    logic          retires;
    logic          queues;
    asks_e         asks;
    early_faults_t faults;
    scalar_op_t    op;
    pc_t           pc;
    target_t       target;
  } issued_t;

  // The execute, memory and align stages each pass their result back to the issue stage.
  localparam int Bypasses = 3;

  typedef struct packed {
    logic       writes;
    logic       late;         // a load or pop, whose result appears in the align stage
    logic [4:0] destination;
  } writer_t;

  /* verilator lint_off UNUSEDSIGNAL */  // It picks three fields.
  function automatic writer_t writer_of(scalar_op_t op);
    return '{op.effects.writes, op.effects.loads || op.effects.pops, op.destination};
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // Why the CU sends the array nothing.
  typedef struct packed {
    logic transfer;
    logic result;
    logic page;
  } cu_wait_t;

endpackage
