# The sizes are repeated in dma_model.cpp.
$(call test_model,dma,Vtw_dma4,tw_dma,-GSide=4 -GLocalWords=8192 -GDataBytes=3000)
$(call test_model,dma,Vtw_dma8,tw_dma,-GSide=8 -GLocalWords=2048 -GDataBytes=16384)
$(call test_model,dma,Vtw_dma16,tw_dma,-GSide=16 -GLocalWords=256 -GDataBytes=65536)
$(call test_model,dma,Vfifo_lut,tw_fifo,-GWidth=16 -GDepth=8 -GMargin=3)
$(call test_model,dma,Vfifo_block,tw_fifo,-GWidth=16 -GDepth=8 -GMargin=3 -GBlockRam=1\'b1)

$(call sized_objects,$(addprefix tb/dma/,dma_bench.cpp dma_reference.cpp)): TEST_OPT := -O1
