# The video input's clock crossing, for Vivado: read_xdc -ref twistor_video twistor_video.xdc, after the clocks exist.
#
# Two Gray-coded counts cross, one each way. Each is right only if its bits arrive within a period of each other. Do not
# also declare the two clocks asynchronous, since that would override these limits.

set bus_period [get_property -min PERIOD [get_clocks -of_objects [get_ports aclk]]]
set video_period [get_property -min PERIOD [get_clocks -of_objects [get_ports video_aclk]]]

set_max_delay -datapath_only $video_period \
  -from [get_cells -hierarchical *written_gray_q*reg*] -to [get_cells -hierarchical *written_crossing_q*reg*]
set_max_delay -datapath_only $bus_period \
  -from [get_cells -hierarchical *read_gray_q*reg*] -to [get_cells -hierarchical *read_crossing_q*reg*]
