$(call test_model,board,Vboard,tw_ulx3s_bench,$(CORE_SIZES:%=-G%),sim/shared_pe.vlt $(ULX3S_SIMULATION))
$(call model_library,Vboard): MODEL_OPT := -O2
$(call sized_objects,$(addprefix tb/board/,mock_network_board.cpp sdram.cpp simulated_board.cpp)): TEST_OPT := -O2
$(call test_needs,board,$(TWISTOR))

.PHONY: bench-board
bench-board: ## Run SIFT on the simulated ULX3S, or time SIFT and find with BOARD=ecpix5: IMAGE=file
	@$(MAKE) $(PARALLEL) $(if $(filter ecpix5,$(BOARD)),check-soc,test-board) \
	  IMAGE="$(abspath $(or $(GIVEN_IMAGE),samples/mosaic.png))" ARGS='[bench]'
