// The AXI4-Lite port answers each access once, with its own kind, holds the answer, and starves neither kind.
module host_port_proof
  import tw_axi_pkg::*;
(
    input logic clk_i,
    input logic raise_aw_i, raise_w_i, raise_ar_i, bready_i, rready_i, error_i, rdata_i,
    output logic [7:0] fails_o,
    output logic [2:0] covers_o
);

  logic started, aw_q, w_q, ar_q, awready, wready, arready, bvalid, rvalid, request, write;
  logic [1:0] bresp, rresp, overtaken_q;
  logic [31:0] rdata;
  logic owes_write_q, owes_read_q, requested_q, b_fails, r_fails;
  logic [3:0] silence_q;

  proof_start u_start (.clk_i, .started_o(started));

  tw_axil_port u_port (
      .clk_i, .rst_ni(started), .axil_i('{'{aw_q, '0}, '{w_q, '0, '1}, bready_i, '{ar_q, '0}, rready_i}),
      .axil_o({awready, wready, bvalid, bresp, arready, rvalid, rdata, rresp}), .request_o(request), .write_o(write),
      .partial_o(), .address_o(), .wdata_o(), .rdata_i(32'(rdata_i)), .error_i
  );

  proof_holds #(2) u_b (
      .clk_i, .started_i(started), .valid_i(bvalid), .ready_i(bready_i), .data_i(bresp), .fails_o(b_fails)
  );
  proof_holds #(34) u_r (
      .clk_i, .started_i(started), .valid_i(rvalid), .ready_i(rready_i), .data_i({rresp, rdata}), .fails_o(r_fails)
  );

  always_ff @(posedge clk_i) begin
    {aw_q, w_q, ar_q} <= {raise_aw_i, raise_w_i, raise_ar_i} | ({aw_q, w_q, ar_q} & ~{awready, wready, arready});
    owes_write_q <= awready || (owes_write_q && !(bvalid && bready_i));
    owes_read_q <= arready || (owes_read_q && !(rvalid && rready_i));
    requested_q <= request || (requested_q && !awready && !arready);
    silence_q <= bvalid || rvalid || !(ar_q || (aw_q && w_q) || owes_write_q || owes_read_q) ? '0 : silence_q + 1'b1;
    if (awready || arready) overtaken_q <= ar_q && aw_q && w_q && awready == write ? overtaken_q + 1'b1 : '0;
    if (!started) {aw_q, w_q, ar_q, owes_write_q, owes_read_q, requested_q, silence_q, overtaken_q} <= '0;
  end

  assign fails_o = {8{started}} & {
    b_fails || r_fails,
    (awready && !(aw_q && w_q)) || (arready && !ar_q) || awready != wready,
    (awready || arready) && (owes_write_q || owes_read_q || awready == arready),
    (bvalid && !owes_write_q) || (rvalid && !owes_read_q),
    (bvalid || rvalid) && !requested_q,
    request && (requested_q || write != owes_write_q),
    silence_q > 4'd9,
    overtaken_q > 2'd1
  };
  assign covers_o = {3{started}} & {bvalid && bresp != '0 && ar_q, rvalid && rready_i && rdata[0], awready && ar_q};

endmodule
