// Drives the pins of Verilator's model.
#include "vendor.h"
#include "Vround_robin.h"

static Vround_robin &circuit() {
    // Made on first use and with no thread pool, because threads do not survive a fork.
    static Vround_robin *model = [] {
        auto *context = new VerilatedContext;
        context->threads(1);
        return new Vround_robin(context);
    }();
    return *model;
}

uint32_t vendor_clock(uint32_t requests) {
    circuit().request = requests;
    for (int level : {0, 1}) {
        circuit().clock = level;
        circuit().eval();
    }
    return circuit().grant;
}

void vendor_reset() {
    circuit().reset = 1;
    vendor_clock(0);
    circuit().reset = 0;
}
