# The first line is all that regopt adds. `make NVCC=nvcc` builds without it.
NVCC = regopt nvcc
NVCCFLAGS = -O3 -arch=sm_90

VPATH := $(dir $(lastword $(MAKEFILE_LIST)))..

explosion: explosion.o
	$(NVCC) $(NVCCFLAGS) $^ -o $@ $(LDFLAGS)

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -MMD -MP -c $< -o $@

-include $(wildcard *.d)
