// A round-robin arbiter. A client holds the grant for as long as it keeps its request up.
// Then the grant goes to the next client that is requesting, in cyclic order.
module round_robin #(
    parameter CLIENTS = 8,
    parameter ROTATES = 1  // 0 plants a fault: the lowest client always wins
) (
    input  wire               clock,
    input  wire               reset,
    input  wire [CLIENTS-1:0] request,
    output reg  [CLIENTS-1:0] grant
);
    // The requests above the holder go first. With no holder there are none.
    wire [CLIENTS-1:0] above = request & ~(grant | (grant - 1'b1));
    wire [CLIENTS-1:0] candidates = ROTATES != 0 && |above ? above : request;
    wire [CLIENTS-1:0] lowest = candidates & -candidates;

    always @(posedge clock)
        if (reset) grant <= 0;
        else if (~|(grant & request)) grant <= lowest;
endmodule
