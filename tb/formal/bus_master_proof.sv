// The AXI4 master holds what it offers, ends each write after its length, never pauses within one, and says that it is
// quiet only when nothing is open. All of that holds through a flush at any cycle. Every burst has one arbitrary
// length.
module bus_master_proof
  import tw_axi_pkg::*;
  import tw_dma_pkg::*;
(
    input logic clk_i,
    input logic flush_i, offer_i, push_i, data_i, awready_i, wready_i, arready_i, answer_i, error_i,
    output logic [6:0] fails_o,
    output logic [3:0] covers_o
);

  logic started, flush_q, store_q, offered_q, quiet, fault, pop, room, push, bvalid, rvalid;
  logic awvalid, wvalid, wlast, arvalid, aw_fails, w_fails, ar_fails;
  logic [7:0] awlen, arlen;
  logic [31:0] awaddr, araddr;
  logic [63:0] wdata;
  axi_req_t request;
  axi_rsp_t response;
  axi_resp_e resp;
  logic length_q, pushed_q, sent_q, address_q;
  logic [3:0] addresses_q, lasts_q;  // not yet answered

  proof_start u_start (.clk_i, .started_o(started));
  assign push = push_i && room && !flush_q;
  assign bvalid = answer_i && store_q && addresses_q != '0 && lasts_q != '0;
  assign rvalid = answer_i && !store_q && addresses_q != '0;

  tw_dma_bus #(.InFlight(4), .BufferBeats(4)) u_bus (
      .clk_i, .rst_ni(started), .flush_i(flush_q), .store_i(store_q), .quiet_o(quiet), .fault_o(fault),
      .store_finished_o(), .read_beat_o(), .write_beat_o(), .burst_valid_i(offered_q),
      .burst_i('{beat: 29'(address_q), beats_m1: 4'(length_q), ends_transfer: 1'b0}), .burst_pop_o(pop),
      .beat_push_i(push), .beat_i('{last: pushed_q == length_q, strobe: '1, data: 64'(data_i)}), .beat_room_o(room),
      .read_ready_i(1'b1), .axi_o(request), .axi_i(response)
  );

  assign {awvalid, awaddr, awlen} = {request.aw.valid, request.aw.addr, request.aw.len};
  assign {arvalid, araddr, arlen} = {request.ar.valid, request.ar.addr, request.ar.len};
  assign {wvalid, wdata, wlast} = {request.w.valid, request.w.data, request.w.last};
  assign resp = error_i ? AXI_SLAVE_ERROR : AXI_OKAY;
  assign response = '{awready_i, wready_i, '{bvalid, resp}, arready_i, '{rvalid, '0, resp, 1'b1}};

  proof_holds #(40) u_aw (
      .clk_i, .started_i(started), .valid_i(awvalid), .ready_i(awready_i), .data_i({awlen, awaddr}), .fails_o(aw_fails)
  );
  proof_holds #(40) u_ar (
      .clk_i, .started_i(started), .valid_i(arvalid), .ready_i(arready_i), .data_i({arlen, araddr}), .fails_o(ar_fails)
  );
  proof_holds #(2) u_w (
      .clk_i, .started_i(started), .valid_i(wvalid), .ready_i(wready_i), .data_i({wlast, wdata[0]}), .fails_o(w_fails)
  );

  always_ff @(posedge clk_i) begin
    {store_q, length_q} <= {store_q, length_q};
    flush_q <= !started || flush_i || (flush_q && !quiet);
    offered_q <= !flush_q && (offer_i || (offered_q && !pop));
    address_q <= address_q ^ pop;
    pushed_q <= !flush_q && (push ? pushed_q != length_q : pushed_q);
    if (wvalid && wready_i) sent_q <= !wlast;
    addresses_q <= addresses_q + 4'((awvalid && awready_i) || (arvalid && arready_i)) - 4'(bvalid || rvalid);
    lasts_q <= lasts_q + 4'(wvalid && wready_i && wlast) - 4'(bvalid);
    if (!started) {sent_q, addresses_q, lasts_q} <= '0;
  end

  assign fails_o = {7{started}} & {
    aw_fails, ar_fails, w_fails,
    (wvalid && wlast != (sent_q == length_q)) || (awvalid && awlen != 8'(length_q)),
    sent_q && !wvalid,
    wvalid && lasts_q >= addresses_q + 4'(awvalid),
    quiet && (awvalid || arvalid || wvalid || addresses_q != '0)
  };
  assign covers_o =
      {4{started}} & {flush_q && wvalid && sent_q, addresses_q == 4'd3, fault && !quiet, bvalid && length_q};

endmodule
