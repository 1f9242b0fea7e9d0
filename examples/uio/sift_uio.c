/*
 * SIFT from Linux user space, over UIO: sift_uio uio0 WIDTH HEIGHT < frames.gray
 * Prints the number of features in each frame of 8-bit pixels. twistor.dtsi describes the device, and
 * docs/integrate/integration.md has the rules for caches and barriers that this follows.
 */
#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "twistor_sift.h"

/* The core is outside the processors' coherent domain, so the barrier must be one for the whole system. */
#if defined(__arm__) || defined(__aarch64__)
#define BARRIER() __asm__ volatile("dsb sy" ::: "memory")
#elif defined(__riscv)
#define BARRIER() __asm__ volatile("fence iorw, iorw" ::: "memory")
#else
#define BARRIER() __sync_synchronize()
#endif

enum { REGISTERS, MEMORY }; /* the maps, in the order of `reg` */

static void require(int holds, const char* failure) {
  if (holds) return;
  fprintf(stderr, "sift_uio: %s\n", failure);
  exit(EXIT_FAILURE);
}

static void check(enum twistor_error error) { require(error == TWISTOR_OK, twistor_error_text(error)); }

static unsigned long map_property(const char* device, int map, const char* name) {
  char path[128];
  unsigned long value = 0;
  snprintf(path, sizeof path, "/sys/class/uio/%s/maps/map%d/%s", device, map, name);
  FILE* file = fopen(path, "r");
  require(file != NULL && fscanf(file, "%lx", &value) == 1, "the device lacks a map");
  fclose(file);
  return value;
}

static volatile uint32_t* map_words(int descriptor, const char* device, int map) {
  void* words = mmap(NULL, map_property(device, map, "size"), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                     map * sysconf(_SC_PAGESIZE));
  require(words != MAP_FAILED, "cannot map the device");
  return words;
}

/* What the processor wrote to memory is there before a register says so, and likewise the other way. */
static void write_register(void* registers, uint32_t offset, uint32_t value) {
  BARRIER();
  ((volatile uint32_t*)registers)[offset / 4] = value;
}

static uint32_t read_register(void* registers, uint32_t offset) {
  const uint32_t value = ((volatile uint32_t*)registers)[offset / 4];
  BARRIER();
  return value;
}

/* Unmasks the interrupt, which the kernel masks each time that it comes, and sleeps until the run has ended. */
static void wait_until_done(int descriptor, const struct twistor_core* core) {
  while (!twistor_poll(core)) {
    uint32_t word = 1;
    require(write(descriptor, &word, 4) == 4 && read(descriptor, &word, 4) == 4, "cannot wait for the interrupt");
  }
  twistor_acknowledge(core);
}

int main(int count, char** arguments) {
  require(count == 4, "usage: sift_uio uio0 WIDTH HEIGHT < frames.gray");
  const char* device = arguments[1];
  char path[128];
  snprintf(path, sizeof path, "/dev/%s", device);
  const int descriptor = open(path, O_RDWR);
  require(descriptor >= 0, "cannot open the device");

  struct twistor_core core;
  const struct twistor_bus bus = {read_register, write_register, (void*)map_words(descriptor, device, REGISTERS)};
  volatile uint32_t* memory = map_words(descriptor, device, MEMORY);
  check(twistor_probe(&core, bus));
  check(twistor_load(&core, &twistor_sift_program));

  const uint32_t width = (uint32_t)atoi(arguments[2]);
  const uint32_t height = (uint32_t)atoi(arguments[3]);
  struct twistor_sift_job job = twistor_sift_default_job(width, height, false);
  const uint32_t bytes = twistor_sift_place(&job);
  require(bytes != 0 && bytes <= map_property(device, MEMORY, "size"), "frames of that size do not fit");
  check(twistor_set_window(&core, (uint32_t)map_property(device, MEMORY, "addr"), bytes));
  twistor_enable_interrupt(&core, true);

  /* The memory is mapped as a device's, which takes only aligned accesses. So memcpy must not touch it. */
  const size_t pixels = (size_t)width * height;
  uint32_t* frame = calloc(pixels / 4 + 1, 4);
  require(frame != NULL, "out of memory");
  for (size_t got; (got = fread(frame, 1, pixels, stdin)) != 0;) {
    require(got == pixels, "the last frame is cut short");
    for (size_t i = 0; 4 * i < pixels; ++i) memory[job.image_address / 4 + i] = frame[i];
    check(twistor_sift_submit(&core, &job));
    check(twistor_start(&core, 0));
    wait_until_done(descriptor, &core);
    require(twistor_read_fault(&core).cause == TWISTOR_FAULT_NONE, "the core faulted");

    struct twistor_sift_summary summary;
    uint32_t words[sizeof summary / 4];
    for (size_t i = 0; i < sizeof summary / 4; ++i) words[i] = memory[job.results_address / 4 + i];
    memcpy(&summary, words, sizeof summary);
    require(summary.status == TWISTOR_SIFT_COMPLETE, "the frame needs a job with larger capacities");
    printf("%lu features\n", (unsigned long)summary.count);
  }
  free(frame);
  return EXIT_SUCCESS;
}
