/* From a frame to an object's place in it, for a freestanding little-endian host. docs/use/find.md describes the steps.
 */
#ifndef TWISTOR_DRIVER_TWISTOR_FIND_H
#define TWISTOR_DRIVER_TWISTOR_FIND_H

#include "twistor_find_layout.h" /* the job, the result and a pair */
#include "twistor_sift.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The microcode, in the twistor_find_program.c that `make install` writes. */
extern const struct twistor_program twistor_find_program;

struct twistor_find {
  struct twistor_sift_job sift; /* for the frames */
  struct twistor_find_job job;
};

/* In pixels, with (0, 0) at the centre of the top-left one. */
struct twistor_find_location {
  double homography[3][3]; /* from the object to the frame, with 1 as its last element */
  double corners[4][2];    /* x and y of the object's corner pixels, clockwise from the top left */
  double error;            /* that is to be expected of the corners */
  double visible;          /* the share of the object that the inliers span */
};

/* For frames of this size, and no object yet. Change it, then place it. */
struct twistor_find twistor_find_default(uint32_t width, uint32_t height, bool doubling);

/* The object is `count` features of a picture of this size. The caller puts them at job.object_address, once placed. */
enum twistor_error twistor_find_set_object(struct twistor_find* find, uint32_t count, uint32_t width, uint32_t height);

/* One more object, whose features follow those of the one before. The caller puts the records of all such further
 * objects at job.objects_address. */
enum twistor_error twistor_find_add_object(struct twistor_find* find, const struct twistor_find_object* object);

/* Gives everything its address, and returns the bytes of window that it needs, or 0 if something is out of range.
 * The caller may then point sift.image_address at a frame elsewhere. */
uint32_t twistor_find_place(struct twistor_find* find);

/* These need an idle core with the microcode loaded. twistor_start() runs a submitted job, as often as it is called. */
enum twistor_error twistor_find_submit(const struct twistor_core* core, const struct twistor_find* find);
/* The result for one copy of one object. Those for more are at job.results_address. */
enum twistor_error twistor_find_read(const struct twistor_core* core, struct twistor_find_result* result);

/* Makes the frame of this result the object of the next job. Its features stay where the core wrote them. */
enum twistor_error twistor_find_keep_frame(struct twistor_find* find, const struct twistor_find_result* result);

/* As "few_inliers", or "" for a result that is found. */
const char* twistor_find_reason_name(uint32_t reason);

/* These convert the units of a result that has `found` set. Only they use floating point. */
void twistor_find_locate(const struct twistor_find_job* job, const struct twistor_find_result* result,
                         struct twistor_find_location* location);
/* The x and y of one of the result's pairs in the object, and then in the frame. */
void twistor_find_pair_places(const struct twistor_find_job* job, const struct twistor_find_result* result,
                              const struct twistor_find_pair* pair, double places[4]);

#ifdef __cplusplus
}
#endif

#endif
