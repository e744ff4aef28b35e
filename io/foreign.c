#include "io/foreign.h"

#include "io/location.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

/* `to_ours` converts such a file; `from_ours` makes one from a result. */
static const struct foreign {
  const char *name, *starts[4], *endings, *to_ours, *from_ours;
} foreigners[] = {
    {"a MATLAB file of version 5 to 7",
     {"MATLAB 5.0"},
     ".mat",
     "save it with -v7.3, or load it with scipy.io.loadmat and write it with numpy.save",
     "give a name that ends in .h5, which MATLAB reads with h5read"},
    {"a GRIB file",
     {"GRIB"},
     ".grib .grb .grib1 .grib2 .grb2",
     "convert it with grib_to_netcdf, or cdo -f nc copy",
     "write .nc, and run cdo -f grb2 copy"},
    {"a TIFF or GeoTIFF image",
     {"II*", "II+"},
     ".tif .tiff .geotiff",
     "convert it with gdal_translate -of netCDF, or with tifffile.imread and numpy.save",
     "write .nc, and convert that with gdal_translate"},
    {"a PNG, JPEG or other picture",
     {"\x89PNG", "\xff\xd8\xff", "GIF8", "%PDF"},
     ".png .jpg .jpeg .jp2 .gif .bmp .webp .pgm .ppm .pdf .svg",
     "load one channel with imageio.v3.imread, and write it with numpy.save",
     "give --plot FILE.png for a picture, and an output such as .h5, .nc or .npy for the numbers"},
    {"a Zarr store",
     {0},
     ".zarr",
     "convert it with xarray.open_zarr(...).to_netcdf(...)",
     "write .nc, and convert that with xarray.open_dataset(...).to_zarr(...)"},
    {"an HDF4 file",
     {"\x0e\x03\x13\x01"},
     ".hdf4 .h4 .he4",
     "convert it with h4toh5, or gdal_translate -of netCDF",
     "write .h5, and run h5toh4"},
    {"a Python pickle",
     {"\x80\x02", "\x80\x03", "\x80\x04\x95", "\x80\x05\x95"},
     ".pkl .pickle .pt .pth",
     "load it in Python, and write the array with numpy.save",
     "write .npy or .npz, which numpy.load reads"},
    {"a file compressed with gzip",
     {"\x1f\x8b"},
     ".gz .tgz",
     "unpack it with gunzip",
     "write it uncompressed, and run gzip; only .fits.gz is compressed here"},
    {"a file compressed with bzip2, xz or zstd",
     {"BZh", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd"},
     ".bz2 .xz .zst",
     "unpack it with bunzip2, unxz or unzstd",
     "write it uncompressed, and compress it afterwards"},
    {"an archive",
     {"7z\xbc\xaf", "Rar!"},
     ".tar .zip .7z .rar",
     "unpack it, and give the grid's file",
     "write .npz for one file of NumPy arrays"},
    {"a tile-compressed FITS file",
     {0},
     ".fz",
     "check that it is whole, and unpack it with funpack",
     "write .fits, and run fpack"},
    {"a table",
     {"PAR1", "ARROW1", "\xd0\xcf\x11\xe0"},
     ".parquet .feather .xls .xlsx",
     "load it with pandas, and write the grid with numpy.save",
     "write .npy, and convert that with pandas"},
    {"an ASDF, VTK, NIfTI, MRC or R file",
     {"#ASDF", "# vtk"},
     ".asdf .vtk .vti .nii .mrc .rds",
     "load it with its own library, and write the array with numpy.save",
     "write .npy, and convert that with the format's own library"},
    {"a file of raw numbers",
     {0},
     ".raw",
     NULL,
     "write .npy, and convert that with numpy.load(...).tofile(...)"},
    {"a text file",
     {0},
     ".txt .csv .tsv .asc .xyz .json",
     "if it is a grid, load it with numpy.loadtxt, and write it with numpy.save or h5py",
     "write .npy, and convert that with numpy.savetxt; --json prints the report"}};

static const struct foreign *by_ending(const char *name) {
  for (int i = 0; i < COUNT_OF(foreigners); i++) {
    if (has_ending(name, foreigners[i].endings)) {
      return &foreigners[i];
    }
  }
  return NULL;
}

static const struct foreign *by_start(const char *start, size_t length) {
  for (const struct foreign *kind = foreigners; kind < foreigners + COUNT_OF(foreigners); kind++) {
    for (int i = 0; i < COUNT_OF(kind->starts) && kind->starts[i]; i++) {
      if (strncmp(start, kind->starts[i], strlen(kind->starts[i])) == 0) {
        return kind;
      }
    }
  }
  if (memcmp(start, "MM\0*", 4) == 0 || memcmp(start, "MM\0+", 4) == 0) {
    return by_ending(".tif");
  }
  size_t printable = 0;
  size_t digits = 0;
  for (size_t i = 0; i < length; i++) {
    const unsigned char letter = (unsigned char)start[i];
    printable += letter >= ' ' || isspace(letter);
    digits += isdigit(letter) != 0;
  }
  return printable == length && digits > 0 ? by_ending(".txt") : NULL;
}

rec_status refuse_foreign_input(const char *path) {
  struct stat status;
  const bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
  if (is_folder) {
    return BAD_INPUT("%s is a folder; give a file in it, or if it is a Zarr store, %s", path,
                     by_ending(".zarr")->to_ours);
  }
  char start[1024] = "";
  const struct foreign *kind = by_start(start, read_start(path, start, sizeof start));
  kind = kind ? kind : by_ending(path);
  return kind && kind->to_ours ? BAD_INPUT("%s is %s, which cannot be read as a grid; %s", path,
                                           kind->name, kind->to_ours)
                               : REC_OK;
}

rec_status refuse_foreign_output(const char *name) {
  const struct foreign *kind = by_ending(name);
  return kind ? BAD_INPUT("--output %s names %s, which cannot be written; %s", name, kind->name,
                          kind->from_ours)
              : REC_OK;
}
