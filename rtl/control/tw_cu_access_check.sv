// Tells which bytes of a word a load or store takes: none if it is misaligned or outside data memory.
module tw_cu_access_check
  import tw_cu_pkg::*;
#(
    parameter int AddressBits = 14
) (
    input  size_e                   size_i,
    input  logic  [           31:0] base_i,
    input  logic  [           15:0] offset_i,
    output logic  [AddressBits-1:0] address_o,
    output logic  [            3:0] bytes_o
);

  logic [31:AddressBits] base_high, offset_high;
  logic [AddressBits-1:0] offset_low;
  logic carry, in_range, aligned;
  logic [3:0] bytes;

  assign base_high = base_i[31:AddressBits];
  assign {offset_high, offset_low} = 32'(signed'(offset_i));
  assign {carry, address_o} = {1'b0, base_i[AddressBits-1:0]} + {1'b0, offset_low};

  // The high bits sum to zero if each pair's parity equals the carry into it, and in such a sum a
  // pair carries if either bit is set. So no carry needs to ripple through them.
  assign in_range = (base_high ^ offset_high) ==
      {base_high[30:AddressBits] | offset_high[30:AddressBits], carry};
  assign aligned = (address_o[1:0] & size_i) == '0;

  always_comb begin
    case (size_i)
      SIZE_BYTE: bytes = 4'b0001 << address_o[1:0];
      SIZE_HALF: bytes = address_o[1] ? 4'b1100 : 4'b0011;
      default:   bytes = 4'b1111;
    endcase
  end

  assign bytes_o = aligned && in_range ? bytes : '0;

endmodule
