// A host on an AXI4-Lite port. The bench calls its tasks.
module bench_host (
    input             clock,
    output reg        writing = 0,
    output reg        reading = 0,
    output reg [19:0] address = 0,
    output reg [31:0] value = 0,
    input             write_taken, read_taken, written, answered,
    input      [31:0] answer
);

  task access(input writes, input [19:0] to, input [31:0] data);
    begin
      {writing, reading, address, value} <= {writes, !writes, to, data};
      @(posedge clock) while (!write_taken && !read_taken) @(posedge clock);
      {writing, reading} <= 0;
      while (!written && !answered) @(posedge clock);
    end
  endtask

  task write(input [19:0] to, input [31:0] data);
    access(1, to, data);
  endtask

  task show(input [8*16-1:0] name, input [19:0] from);
    begin
      access(0, from, 0);
      $display("%0s %0d", name, answer);
    end
  endtask

endmodule
