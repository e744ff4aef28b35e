#include "cli/help.h"

#include "cli/arguments.h"

#include <ctype.h>
#include <string.h>

enum { COLUMN = 27 };

static const char purpose[] = "recovers the field behind a noisy, incomplete 2D or 3D grid";

static const char examples[] =
    "  reconstruct --input map.nc --auto --plot map.png\n"
    "  reconstruct --input noisy.h5\n"
    "  reconstruct --input map.fits --box 0.03 --sigma 0.02 --samples 20 --plot map.png\n"
    "  reconstruct --input g1.fits,g2.fits --response shear --sigma noise.fits --power cl.txt\n"
    "  reconstruct --input image.npy --psf psf.npy --auto\n"
    "  reconstruct --input red.h5 --bias 2 --and --input blue.h5 --bias 0.8\n"
    "  reconstruct --points rain.csv --coordinates y,x --value rain --auto --predict towns.csv\n"
    "  reconstruct --points galaxies.fits --sky ra,dec,z --randoms randoms.fits --power pk.dat\n"
    "  reconstruct simulate --shape 128x128x128 --box 500 --power-law 30,-2 --sigma 0.5 --output "
    "noisy.h5\n"
    "  reconstruct plan --shape 512x512x512 --precision single\n"
    "  reconstruct selftest\n"
    "  mpirun -n 4 reconstruct-mpi --input noisy.h5\n";

static const char grids[] =
    "A GRID is an HDF5, netCDF, NumPy, FITS or raw file, or FILE:DATASET, or a slice such as\n"
    "FILE:DATASET[3,:,:]. The default dataset is in parentheses. Components or fields lie along a\n"
    "first axis, or in a complex array, or in a list such as g1.fits,g2.fits.\n"
    "A TABLE is text, CSV, FITS, HDF5 or a 2D array, whose columns go by name or number from 1.\n"
    "With --value, the noise and the mask are columns in place of grids. A plain number is a "
    "noise\n"
    "for all rows, so there write the fourth column as column:4. Without --value, --weight is\n"
    "the column of each object's weight.\n"
    "A flag marked * belongs to the data set in which it stands, and --and begins the next.\n";

static const char statuses[] =
    "0 converged; 1 the system failed; 2 bad usage or input;\n"
    "3 stopped early, with the result so far written; 4 does not fit in memory.\n";

static struct phrase default_of(const rec_option *flag) {
  struct phrase phrase = {""};
  if (flag->argument && *flag->default_value) {
    append(phrase.text, sizeof phrase.text, " [%s]", flag->default_value);
  }
  return phrase;
}

void print_help(void) {
  printf("reconstruct %s.\n\n%s\n%s\nInput and output:\n", purpose, examples, grids);
  rec_option flag;
  for (int i = 0; any_flag_at(i, &flag); i++) {
    fputs(i == FLAG_COUNT ? "\nModel, solver and machine [default]:\n  " : "  ", stdout);
    const int used = printf("--%s %s", flag.name, flag.argument ? flag.argument : "");
    printf("%s%*s%s%s%s\n", used < COLUMN ? "" : "\n", used < COLUMN ? COLUMN - used : COLUMN + 2,
           "", flag.is_of_set ? "* " : "", flag.help, default_of(&flag).text);
  }
  printf("\nExit status: %s", statuses);
}

/* In roff a bare - is a hyphen, and not the minus of a flag. */
static void print_roff(const char *text) {
  for (; *text; text++) {
    printf("%s%c", *text == '-' ? "\\" : "", *text);
  }
}

void print_manual(void) {
  printf(".TH RECONSTRUCT 1 \"\" \"reconstruct %s\"\n.SH NAME\nreconstruct \\- %s\n.SH SYNOPSIS\n"
         ".B reconstruct\n[\\fBsimulate\\fR | \\fBplan\\fR | \\fBselftest\\fR] "
         "[\\fIFLAGS\\fR]\n.SH EXAMPLES\n.nf\n",
         rec_version(), purpose);
  print_roff(examples);
  printf(".fi\n.SH OPTIONS\n%s", grids);
  rec_option flag;
  for (int i = 0; any_flag_at(i, &flag); i++) {
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_roff(flag.name);
    printf("\\fR \\fI%s\\fR\n\\&%s", flag.argument ? flag.argument : "",
           flag.is_of_set ? "* " : "");
    print_roff(flag.help);
    puts(default_of(&flag).text);
  }
  printf(".SH EXIT STATUS\n%s", statuses);
}

/* The words of an argument such as "auto|cg" or "FILE|auto" that are typed as they stand. */
static void print_choices(const char *argument) {
  for (const char *word = argument; *word; word += *word == '|') {
    const int length = (int)strcspn(word, "|");
    if (!isupper((unsigned char)*word)) {
      printf(" %.*s", length, word);
    }
    word += length;
  }
}

void print_completion(void) {
  puts("_reconstruct() {\n  local words\n  case ${COMP_WORDS[COMP_CWORD - 1]} in");
  rec_option flag;
  for (int i = 0; any_flag_at(i, &flag); i++) {
    if (flag.argument) {
      printf("  --%s) words='", flag.name);
      print_choices(flag.argument);
      puts("' ;;");
    }
  }
  fputs("  *) words='", stdout);
  for (int i = 0; any_flag_at(i, &flag); i++) {
    printf(" --%s", flag.name);
  }
  puts("' ;;\n  esac\n"
       "  [ \"$COMP_CWORD\" -gt 1 ] || words=\"simulate plan selftest $words\"\n"
       "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"${COMP_WORDS[COMP_CWORD]}\")\n"
       "}\ncomplete -o default -F _reconstruct reconstruct reconstruct-mpi");
}
