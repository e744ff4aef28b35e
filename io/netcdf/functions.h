/* The functions of libnetcdf that its module hands over, without their prefix nc_. */
#ifndef IO_NETCDF_FUNCTIONS_H
#define IO_NETCDF_FUNCTIONS_H

#include <netcdf.h>

/* clang-format off */
#define NETCDF_FUNCTIONS(X) \
  X(open) X(create) X(close) X(strerror) X(set_fill) X(inq) X(inq_format) X(inq_type) \
  X(inq_user_type) X(inq_grps) X(inq_grpname) X(inq_grp_full_ncid) X(def_grp) \
  X(inq_dim) X(inq_dimid) X(def_dim) \
  X(inq_var) X(inq_varid) X(inq_var_fill) X(inq_var_chunking) X(set_var_chunk_cache) X(def_var) \
  X(get_var) X(get_vara) X(put_var) X(put_vara) \
  X(inq_att) X(inq_attname) X(get_att) X(free_string) X(put_att) X(copy_att)
/* clang-format on */

struct netcdf_functions {
#define MEMBER(name) __typeof__(nc_##name) *(name);
  NETCDF_FUNCTIONS(MEMBER)
#undef MEMBER
};

#endif
