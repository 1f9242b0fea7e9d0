# The video input's clock crossing, for Quartus. Set the period of the faster of its two clocks, in ns.
#
# Two Gray-coded counts cross, one each way. Each is right only if its bits arrive within a period of each other.

set twistor_video_period 7.5

foreach count {written read} {
  set from [get_registers *u_pixels*${count}_gray_q*]
  set to [get_registers *u_pixels*${count}_crossing_q*]
  # The clocks are unrelated, so the usual checks are loosened and only the wires are limited.
  set_max_delay -from $from -to $to 100
  set_min_delay -from $from -to $to -100
  set_net_delay -from $from -to $to -max $twistor_video_period
  set_max_skew -from $from -to $to $twistor_video_period
}
