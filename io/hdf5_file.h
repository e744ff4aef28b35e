/* Opening HDF5 files to read, and finding things in them. */
#ifndef IO_HDF5_FILE_H
#define IO_HDF5_FILE_H

#include "io/location.h"

#include <hdf5.h>

/* Before any other use of HDF5. It silences HDF5 and turns off its locks for the whole process,
 * which the program owns. */
void hdf5_start(void);

/* For H5Dread and H5Dwrite. By default each call that converts would clear 1 or 2 MiB. */
hid_t hdf5_small_buffers(void);

/* Why the last HDF5 call failed. */
struct phrase hdf5_reason(void);

/* As location_find_beside. */
bool hdf5_find_beside(struct location *location, const struct location *beside, const char *name);

bool is_hdf5_file(const char *path);

/* Refuses a file that a writer has locked, and keeps writers out until *lock is closed, which may
 * be NULL. Where the file system has no locks it does neither. */
rec_status hdf5_lock_to_read(const char *path, FILE **lock);

rec_status hdf5_open_file(const char *path, hid_t *file);

/* A default that is missing gives way to the one other grid in the file, if there is just one.
 * Otherwise the message lists the datasets that the file has. */
rec_status hdf5_open_dataset(hid_t file, struct location *location, hid_t *dataset);

/* Returns how many numbers the attribute holds, and reads them if they fit; 0 if it is absent, and
 * -1 if it holds anything else. */
int64_t hdf5_read_attribute(hid_t object, const char *name, double *numbers, int most);

/* Empty unless the attribute is one string. */
struct phrase hdf5_read_text(hid_t object, const char *name);

/* In lzf.c: lets HDF5 read h5py's LZF. */
void register_lzf(void);

#endif
