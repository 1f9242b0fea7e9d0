// Types of the host interface.
package tw_host_pkg;

  // What happened in one cycle. At most one of `issued` and the stalls is set.
  typedef struct packed {
    logic       retired;
    logic       issued;
    logic       multiplied;
    logic       stall_register;
    logic       stall_memory;
    logic       stall_table;
    logic       read_beat;
    logic       write_beat;
    logic [3:0] stage;
  } activity_t;

  typedef enum logic [2:0] {
    PHASE_IDLE,
    PHASE_STARTING,  // the units and the counters are cleared
    PHASE_RUNNING,
    PHASE_DRAINING,  // the CU has stopped; what it queued runs to its end
    PHASE_CLEARING,  // the run was cut short; what is queued is dropped
    PHASE_LEAVING    // the last bursts leave the bus
  } phase_e;

endpackage
