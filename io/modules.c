#include "io/modules.h"

#include "base/module.h"
#include "io/location.h"

#include <dlfcn.h>

const void *load_functions(const char *name, const char *format) {
  struct phrase file = {""};
  struct phrase symbol = {""};
  append(file.text, sizeof file.text, "reconstruct-%s.so", name);
  append(symbol.text, sizeof symbol.text, "reconstruct_%s", name);
  char path[PATH_BYTES];
  find_module(file.text, path, sizeof path);
  void *module = dlopen(path, RTLD_NOW);
  const void *functions = module ? dlsym(module, symbol.text) : NULL;
  if (!functions) {
    set_error("%s needs a module that does not load (%s); install the program with its modules, "
              "or use HDF5 or .npy",
              format, dlerror());
  }
  return functions;
}
